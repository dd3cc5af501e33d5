//! The bundled packages, and their own tests.

use sno_tests::Fixture;

use crate::support::Sno;

#[test]
fn each_installs_without_a_warning_and_passes_its_own_tests() {
    let fixture = Fixture::new();
    for id in [
        "sno-csv@1.0.0",
        "sno-http@1.0.0",
        "sno-http@1.1.0",
        "sno-signal@1.0.0",
    ] {
        let added = fixture.output(&format!("pkg add {id}"));
        assert_eq!(String::from_utf8_lossy(&added.stderr), "");
        let source = fixture.home().join(format!("packages/{id}/lib.sno"));
        fixture.write("lib.sno", std::fs::read(source).unwrap());
        assert_eq!(
            String::from_utf8_lossy(&fixture.output("check lib.sno").stderr),
            ""
        );
        fixture.ok("test lib.sno");
    }
}

#[test]
fn the_first_sno_http_still_serves_and_fetches() {
    let fixture = Fixture::new();
    fixture.ok("pkg add sno-http@1.0.0");
    fixture.write(
        "main.sno",
        r#"import "sno-http"
main = scope {
  listener = tcp_listen_on "127.0.0.1" 0
  spawn (Http.serve listener (\request -> http_text (upper request.body)) 1)
  map_ok (\answer -> answer.body) (http_post "http://127.0.0.1:${tcp_port listener}/" "text/plain" "ça va")
}"#,
    );
    assert_eq!(fixture.ok("run main.sno"), "Ok ÇA VA\n");
}
