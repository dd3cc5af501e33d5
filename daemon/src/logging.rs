//! The daemon's own log, on standard error.

use std::fmt;

use sno_config::{LogFormat, Logging, SettingError};
use sno_transports::ready;
use sno_web::WIRE_LOG_TARGET;
use tracing::{Event, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

/// The target of the ready, shutdown and start-up error lines, which no filter hides: harnesses
/// wait for them.
pub const LIFE: &str = "life";

pub fn start(settings: &Logging) -> Result<(), SettingError> {
    // At `trace`, the HTTP client would log each request's bytes, and so a model's key.
    let directives = format!(
        "hnsw_rs=warn,{},{WIRE_LOG_TARGET}=off,{LIFE}=info",
        settings.filter
    );
    let filter = EnvFilter::try_new(directives).map_err(|_| SettingError::Invalid {
        name: "SNOD_LOG or `logging.filter`".into(),
        found: settings.filter.clone(),
        expected: "a level such as `debug`, or `tracing` directives".into(),
    })?;
    let builder = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(false)
        .log_internal_errors(false);
    match settings.format {
        LogFormat::Text => builder.event_format(OneLine).init(),
        LogFormat::Json => builder.json().flatten_event(true).init(),
    }
    std::panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        tracing::error!(reason = %"panic", at = %place, detail = panic.payload_as_str(), "mcp:error");
    }));
    Ok(())
}

/// `mcp:ready mode=tcp ... timestamp=...`
struct OneLine;

impl<S, N> FormatEvent<S, N> for OneLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut fields = String::new();
        context.format_fields(Writer::new(&mut fields), event)?;
        writeln!(
            writer,
            "{} timestamp={}",
            fields.replace(['\n', '\r'], " "),
            ready::timestamp()
        )
    }
}
