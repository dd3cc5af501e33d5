//! HTTP, as a client. This crate knows nothing of what is fetched.

use std::sync::Arc;

use ureq::tls::{RootCerts, TlsConfig};

/// Trusts what the system trusts.
pub fn tls() -> TlsConfig {
    TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
        .build()
}
