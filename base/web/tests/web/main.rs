//! The client against servers that each test starts on loopback, and the unpacker.

mod archives;
mod requests;
mod server;
mod tls;

use std::net::TcpListener;
use std::sync::OnceLock;

use libtest_mimic::{Arguments, Trial};

/// What the environment names as the proxy for every host but 127.0.0.1.
static PROXY: OnceLock<TcpListener> = OnceLock::new();

macro_rules! trials {
    ($($test:path),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(stringify!($test), || {
            $test();
            Ok(())
        })),*]
    };
}
use trials;

fn main() -> std::process::ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let trusted = tls::make_certificates(folder.path());
    let proxy = PROXY.get_or_init(|| TcpListener::bind("127.0.0.1:0").unwrap());
    let proxy = format!("http://{}", proxy.local_addr().unwrap());
    #[allow(unsafe_code)]
    // SAFETY: no other thread has started.
    unsafe {
        std::env::set_var("SSL_CERT_FILE", trusted);
        std::env::set_var("ALL_PROXY", proxy);
        std::env::set_var("NO_PROXY", "127.0.0.1");
    }
    let all = [archives::all(), requests::all(), tls::all()];
    let all: Vec<Trial> = all.into_iter().flatten().collect();
    libtest_mimic::run(&Arguments::from_args(), all).exit_code()
}
