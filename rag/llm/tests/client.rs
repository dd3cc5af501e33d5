//! The client against a scripted server, and against llama.cpp, which serves both APIs.

use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant, SystemTime};

use serde_json::json;
use sno_config::{Llm, LlmBackend, LlmTask, Secret};
use sno_llm::{Client, Reply, Request, Result, Role};
use sno_tests::{Answer, LlamaServer, ScriptedModel};

const KEY: &str = "sk-test-0123456789";
const BOTH: [LlmBackend; 2] = [LlmBackend::Anthropic, LlmBackend::Local];
const SOON: &str = "retry-after-ms: 1\r\n";

fn settings(backend: LlmBackend, url: &str) -> Llm {
    Llm {
        backend: Some(backend),
        url: Some(url.to_owned()),
        anthropic_url: url.to_owned(),
        anthropic_api_key: Some(Secret::new(KEY)),
        ..Llm::default()
    }
}

fn ask_with(settings: &Llm, grammar: Option<&str>, cancel: &dyn Fn() -> bool) -> Result<Reply> {
    let request = Request {
        messages: &[
            Role::System.says("Be brief."),
            Role::User.says("What is the capital of France?"),
        ],
        stop: Some("END"),
        grammar,
        ..Request::default()
    };
    Client::new(settings, LlmTask::Fix)?.complete(&request, cancel)
}

fn ask(backend: LlmBackend, url: &str) -> Result<Reply> {
    ask_with(&settings(backend, url), Some("root ::= \"a\""), &|| false)
}

fn refusal(status: u16, headers: &'static str, message: &str) -> Answer {
    let body = json!({"type": "error", "error": {"type": "some_error", "message": message}});
    Answer::Http(status, headers, body.to_string())
}

#[test]
fn each_api_gets_its_own_shape_and_only_its_own_key() {
    let server = ScriptedModel::start(["Paris"]);
    for backend in BOTH {
        assert_eq!(ask(backend, &server.url).unwrap().text, "Paris");
    }
    let [anthropic, local] = &server.asked()[..] else {
        panic!()
    };
    let question = json!({"role": "user", "content": "What is the capital of France?"});
    assert_eq!(anthropic.path, "/v1/messages");
    assert_eq!(anthropic.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(anthropic.headers["anthropic-version"], "2026-10-21");
    let expected = json!({"model": "claude-sonnet-5-6", "max_tokens": 8192, "system": "Be brief.",
        "messages": [question], "stop_sequences": ["END"]});
    assert_eq!(anthropic.body, expected);
    assert_eq!(local.path, "/v1/chat/completions");
    assert_eq!(local.headers.get("authorization"), None);
    let expected = json!({"max_tokens": 2048, "stop": ["END"], "temperature": 0.0, "seed": 0,
        "messages": [{"role": "system", "content": "Be brief."}, question], "grammar": "root ::= \"a\""});
    assert_eq!(local.body, expected);
}

#[test]
fn only_what_may_pass_is_tried_again_and_only_twice() {
    for (status, headers, tries, code) in [
        (429, SOON, 3, "llm_rate_limited"),
        (529, SOON, 3, "llm_server_error"),
        (408, SOON, 3, "llm_server_error"),
        (409, SOON, 3, "llm_request_refused"),
        (500, "x-should-retry: false\r\n", 1, "llm_server_error"),
        (
            400,
            "x-should-retry: true\r\nretry-after: 0.001\r\n",
            3,
            "llm_request_refused",
        ),
        (429, "retry-after: 3600\r\n", 1, "llm_rate_limited"),
        (401, "", 1, "llm_key_refused"),
        (404, "", 1, "llm_request_refused"),
        (307, "location: /elsewhere\r\n", 1, "llm_request_refused"),
    ] {
        let server = ScriptedModel::start([refusal(status, headers, "Not now")]);
        let error = ask(LlmBackend::Anthropic, &server.url).unwrap_err();
        assert_eq!(
            (server.asked().len(), error.code.as_str()),
            (tries, code),
            "{status}"
        );
        assert!(
            error.message.contains(&format!("(HTTP {status}): Not now")),
            "{error:?}"
        );
    }
}

#[test]
fn it_waits_as_long_as_the_server_asks() {
    let server = ScriptedModel::start([refusal(429, "Retry-After: 1\r\n", "Slow"), "Paris".into()]);
    let started = Instant::now();
    assert_eq!(ask(LlmBackend::Local, &server.url).unwrap().text, "Paris");
    assert!(started.elapsed() >= Duration::from_secs(1));

    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(9000));
    let headers = format!("Retry-After: {date}\r\n").leak();
    let server = ScriptedModel::start([refusal(429, headers, "Slow")]);
    let error = ask(LlmBackend::Local, &server.url).unwrap_err();
    assert!(error.llm_hint.starts_with("Try again in "), "{error:?}");
    assert_eq!(server.asked().len(), 1);
}

#[test]
fn a_field_that_the_server_refuses_is_left_out() {
    let server = ScriptedModel::start([
        refusal(400, "", "Unknown parameter: 'grammar'."),
        refusal(
            400,
            "",
            "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
        ),
        "<think>Hm.</think>\nParis".into(),
    ]);
    assert_eq!(ask(LlmBackend::Local, &server.url).unwrap().text, "Paris");
    let last = &server.asked()[2].body;
    assert_eq!((last.get("grammar"), last.get("max_tokens")), (None, None));
    assert_eq!(last["max_completion_tokens"], 2048);
}

#[test]
fn a_reply_that_is_not_whole_is_never_taken_as_one() {
    let ok = |body: &str| Answer::Http(200, "", body.to_owned());
    for backend in BOTH {
        let server = ScriptedModel::start([Answer::Cut("Par".to_owned())]);
        assert!(ask(backend, &server.url).unwrap().is_cut);
        for (answer, code) in [
            (Answer::Broken, "llm_reply_cut"),
            (ok("<html>Welcome</html>"), "llm_bad_reply"),
            (ok(r#"{"choices": []}"#), "llm_bad_reply"),
            (ok(&" ".repeat(5 << 20)), "llm_bad_reply"),
            (
                ok(
                    r#"{"stop_reason": "refusal", "choices": [{"finish_reason": "content_filter"}]}"#,
                ),
                "llm_declined",
            ),
        ] {
            let server = ScriptedModel::start([answer]);
            assert_eq!(ask(backend, &server.url).unwrap_err().code.as_str(), code);
        }
    }
}

#[test]
fn a_refused_connection_names_the_server_and_no_password() {
    // The near end of a connection holds its port, and listens to nobody.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let address = held.local_addr().unwrap();
    let error = ask(LlmBackend::Local, &format!("http://me:hunter2@{address}")).unwrap_err();
    assert_eq!(error.code.as_str(), "llm_unreachable");
    assert!(
        error
            .message
            .contains(&format!("http://{address}: Connection refused")),
        "{error:?}"
    );
    assert!(!format!("{error:?}").contains("hunter2"));
}

#[test]
fn the_key_is_in_no_text_that_leaves_the_client() {
    let echo = format!("Bad key {KEY}\u{1B}[2J");
    let server = ScriptedModel::start([refusal(401, "", &echo), (&*echo).into()]);
    let mut settings = settings(LlmBackend::Anthropic, &server.url);
    let client = format!("{:?}", Client::new(&settings, LlmTask::Fix));
    let error = ask(LlmBackend::Anthropic, &server.url).unwrap_err().message;
    let reply = ask(LlmBackend::Anthropic, &server.url).unwrap().text;
    settings.anthropic_api_key = Some(Secret::new(format!("{KEY}\nmore")));
    let unusable = format!("{:?}", Client::new(&settings, LlmTask::Fix).unwrap_err());
    assert!(error.contains("Bad key (hidden)"), "{error}");
    for text in [client, error, reply, unusable] {
        assert!(!text.contains(KEY) && !text.contains('\u{1B}'), "{text}");
    }
    settings.anthropic_api_key = None;
    assert_eq!(
        Client::new(&settings, LlmTask::Fix)
            .unwrap_err()
            .code
            .as_str(),
        "llm_key_missing"
    );
}

#[test]
fn the_key_is_hidden_however_json_escapes_it() {
    for (key, echo) in [
        ("sk-a/b+c", r"sk-a\/b\u002Bc"),
        (r#"sk-"a\b"#, r#"sk-\"a\\b"#),
    ] {
        let body = format!(r#"{{"error": "Bad key {echo}"}}"#);
        let server = ScriptedModel::start([Answer::Http(401, "", body)]);
        let mut settings = settings(LlmBackend::Anthropic, &server.url);
        settings.anthropic_api_key = Some(Secret::new(key));
        let error = ask_with(&settings, None, &|| false).unwrap_err().message;
        assert!(error.ends_with("Bad key (hidden)"), "{error}");
    }
}

#[test]
fn a_silent_server_is_given_up() {
    let server = ScriptedModel::start([Answer::Silence]);
    let mut settings = settings(LlmBackend::Local, &server.url);
    let was_asked = || !server.asked().is_empty();
    assert_eq!(
        ask_with(&settings, None, &was_asked)
            .unwrap_err()
            .code
            .as_str(),
        "cancelled"
    );
    settings.request_timeout_sec = 1;
    assert_eq!(
        ask_with(&settings, None, &|| false)
            .unwrap_err()
            .code
            .as_str(),
        "llm_timeout"
    );
}

#[test]
fn llama_cpp_answers_through_both_apis() {
    let server = LlamaServer::start();
    for backend in BOTH {
        let mut settings = settings(backend, &server.url);
        settings.max_tokens = Some(2);
        assert!(ask_with(&settings, None, &|| false).unwrap().is_cut);
    }
    let mut settings = settings(LlmBackend::Local, &server.url);
    settings.max_tokens = Some(10);
    let free = ask_with(&settings, None, &|| false).unwrap();
    assert!(free.text.contains("Paris"), "{free:?}");
    let bound = ask_with(&settings, Some("root ::= \"Rome\""), &|| false).unwrap();
    assert_eq!((&*bound.text, bound.is_cut), ("Rome", false));
}
