//! A TLS connection for a caller that speaks its own protocol. No proxy is used.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, OnceLock};

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection};
use rustls_platform_verifier::BuilderVerifierExt;

/// After the handshake its socket may be made non-blocking. A write that gives `WouldBlock` must
/// then be made again with the same bytes.
pub struct TlsStream {
    connection: ClientConnection,
    socket: TcpStream,
    /// How many of the caller's bytes are encrypted, and not yet reported as written.
    unreported: usize,
}

impl TlsStream {
    /// Shakes hands. The server is trusted as the system trusts it, and must be `host`.
    pub fn connect(mut socket: TcpStream, host: &str) -> io::Result<TlsStream> {
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        let mut connection = ClientConnection::new(config()?, name).map_err(io::Error::other)?;
        while connection.is_handshaking() {
            connection.complete_io(&mut socket)?;
        }
        Ok(TlsStream {
            connection,
            socket,
            unreported: 0,
        })
    }

    pub fn socket(&self) -> &TcpStream {
        &self.socket
    }

    /// Tells the server that nothing more will be written.
    pub fn finish_writing(&mut self) -> io::Result<()> {
        self.connection.send_close_notify();
        self.flush()?;
        self.socket.shutdown(Shutdown::Write)
    }
}

impl Read for TlsStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.connection.reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // Many servers close without saying so. HTTP's own lengths show a cut body.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                outcome => return outcome,
            }
            self.connection.read_tls(&mut self.socket)?;
            let processed = self.connection.process_new_packets();
            processed.map_err(io::Error::other)?;
        }
    }
}

impl Write for TlsStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unreported == 0 {
            self.unreported = self.connection.writer().write(bytes)?;
        }
        self.flush()?;
        Ok(std::mem::take(&mut self.unreported).min(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        while self.connection.wants_write() {
            self.connection.write_tls(&mut self.socket)?;
        }
        Ok(())
    }
}

/// Reading the system's certificates takes longer than a handshake, so it is done once.
fn config() -> io::Result<Arc<ClientConfig>> {
    static CONFIG: OnceLock<Result<Arc<ClientConfig>, rustls::Error>> = OnceLock::new();
    let config = CONFIG.get_or_init(|| {
        let cryptography = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = ClientConfig::builder_with_provider(cryptography)
            .with_safe_default_protocol_versions()?
            .with_platform_verifier()?;
        Ok(Arc::new(builder.with_no_client_auth()))
    });
    config.clone().map_err(io::Error::other)
}
