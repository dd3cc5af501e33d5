//! Real handshakes, with certificates that `openssl` makes for this run.

use std::io;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::version::{TLS12, TLS13};
use rustls::{ServerConfig, ServerConnection, StreamOwned, SupportedProtocolVersion};
use sno_web::{Error, Request};

use crate::server::{TIMEOUTS, answer, response};

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

pub fn all() -> Vec<libtest_mimic::Trial> {
    let mut trials = crate::trials![an_untrusted_server_is_sent_nothing];
    // macOS asks its keychain, and ignores `SSL_CERT_FILE`.
    if cfg!(target_os = "linux") {
        trials.extend(crate::trials![
            a_trusted_server_is_read,
            https_is_never_downgraded
        ]);
    }
    trials
}

/// Gives the file of the one authority that is to be trusted.
pub fn make_certificates(folder: &Path) -> PathBuf {
    let make = |name: &str, options: &str| {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
             -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        );
        let made = Command::new("openssl")
            .args(arguments.split_whitespace())
            .current_dir(folder)
            .output()
            .expect("this test needs openssl");
        assert!(made.status.success(), "{made:?}");
    };
    let issued = |authority: &str, name: &str| {
        format!(
            "-CA {authority}.pem -CAkey {authority}.key \
             -addext basicConstraints=CA:FALSE -addext subjectAltName={name}"
        )
    };
    make("authority", "");
    make("stranger", "");
    make("trusted", &issued("authority", "IP:127.0.0.1"));
    make("misnamed", &issued("authority", "DNS:other.invalid"));
    make("untrusted", &issued("stranger", "IP:127.0.0.1"));
    FOLDER.set(folder.to_owned()).unwrap();
    folder.join("authority.pem")
}

fn serve(
    certificate: &str,
    version: &'static SupportedProtocolVersion,
    response: Vec<u8>,
) -> (String, JoinHandle<io::Result<String>>) {
    let path = FOLDER.get().unwrap().join(certificate);
    let chain = vec![CertificateDer::from_pem_file(path.with_extension("pem")).unwrap()];
    let key = PrivateKeyDer::from_pem_file(path.with_extension("key")).unwrap();
    let cryptography = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(cryptography)
        .with_protocol_versions(&[version])
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    let serving = move || {
        let connection = ServerConnection::new(Arc::new(config)).unwrap();
        let stream = StreamOwned::new(connection, listener.accept()?.0);
        answer(stream, &response)
    };
    (url, thread::spawn(serving))
}

fn a_trusted_server_is_read() {
    for version in [&TLS12, &TLS13] {
        let (url, _) = serve("trusted", version, response(200, "", b"hello"));
        let response = Request::download(&url, TIMEOUTS).send().unwrap();
        assert_eq!(response.read_all(5).unwrap(), b"hello");
    }
}

fn an_untrusted_server_is_sent_nothing() {
    for certificate in ["untrusted", "misnamed"] {
        let (url, seen) = serve(certificate, &TLS13, response(200, "", b""));
        let request = Request::post_json(&url, "{}", TIMEOUTS).bearer_token(Some("secret"));
        let error = request.send().unwrap_err().to_string();
        assert!(error.contains("invalid peer certificate"), "{error}");
        assert!(seen.join().unwrap().is_err());
    }
}

fn https_is_never_downgraded() {
    let plain = TcpListener::bind("127.0.0.1:0").unwrap();
    let target = format!("http://{}/file", plain.local_addr().unwrap());
    let location = format!("Location: {target}?token=secret\r\n");
    let (url, _) = serve("trusted", &TLS13, response(302, &location, b""));
    let error = Request::download(&url, TIMEOUTS).send().unwrap_err();
    assert!(
        matches!(&error, Error::Downgrade(shown) if *shown == target),
        "{error}"
    );
    plain.set_nonblocking(true).unwrap();
    assert!(plain.accept().is_err());
}
