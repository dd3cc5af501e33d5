//! What every command shares: printing errors and warnings, and exit statuses.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::OnceLock;

use sno_config::{Home, SettingError, Settings};
use sno_syntax::{Code, Error, Report, SourceFile};

/// The exit status of a call that was itself wrong, such as one that names a missing file.
pub const WRONG_CALL: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ErrorFormat {
    /// The source line, with the place marked
    Human,
    /// One JSON object a line
    Json,
}

static ERROR_FORMAT: OnceLock<ErrorFormat> = OnceLock::new();

pub(crate) fn set_error_format(format: ErrorFormat) {
    ERROR_FORMAT.get_or_init(|| format);
}

pub fn error_format() -> ErrorFormat {
    ERROR_FORMAT.get().copied().unwrap_or(ErrorFormat::Human)
}

/// Whether text written to `stream` should be in colour.
pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    stream.is_terminal() && set("NO_COLOR").is_none() && set("TERM").is_none_or(|t| t != "dumb")
}

/// Writes one error or warning to standard error. `source` is the file that its span lies in.
pub fn print_report(report: &Report, file_name: &str, source: Option<&SourceFile>) {
    match error_format() {
        ErrorFormat::Human => {
            let text = report.render(file_name, source, wants_colour(&io::stderr()));
            eprintln!("{}", text.trim_end());
        }
        ErrorFormat::Json => {
            let mut object = serde_json::json!(report);
            if !file_name.is_empty() {
                object["file"] = file_name.into();
            }
            eprintln!("{object}");
        }
    }
}

/// Prints an error that has no place in a program, and gives exit status 1.
pub fn fail(code: Code, message: impl Into<String>, hint: impl Into<String>) -> ExitCode {
    print_report(&Report::error(code, message, hint), "", None);
    ExitCode::FAILURE
}

/// Prints what was wrong with the call itself, and gives exit status 2.
pub fn wrong_call(code: Code, message: impl Into<String>, hint: impl Into<String>) -> ExitCode {
    fail(code, message, hint);
    ExitCode::from(WRONG_CALL)
}

/// The user's settings. On failure the error has been printed.
pub fn settings() -> Result<Settings, ExitCode> {
    match Settings::load() {
        Ok(settings) => {
            if error_format() == ErrorFormat::Human {
                settings
                    .warnings
                    .iter()
                    .for_each(|warning| eprintln!("warning: {warning}"));
            }
            Ok(settings)
        }
        // Programs run without a home too. Nothing can be stored under this one.
        Err(SettingError::NoHome) => Ok(Settings::defaults(Home::at("/dev/null"))),
        Err(error) => Err(bad_setting(error)),
    }
}

pub fn setting_error(error: SettingError) -> Error {
    Error::new(
        Code::BadSetting,
        error.to_string(),
        "Mend the setting, or remove it.",
    )
}

pub fn bad_setting(error: SettingError) -> ExitCode {
    let error = setting_error(error);
    wrong_call(error.code, error.message, error.hint)
}
