//! Where each client keeps its servers.

use std::path::PathBuf;

use crate::service::User;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    /// Claude Desktop
    #[value(alias = "claude-desktop")]
    Claude,
    /// Claude Code, in this project
    ClaudeCode,
    Cursor,
    Cline,
    Zed,
    /// Visual Studio Code, in this project
    Vscode,
    Codex,
}

const CLINE_IN_VS_CODE: &str = "User/globalStorage/saoudrizwan.claude-dev";

impl Client {
    /// The key that holds the servers.
    pub(super) fn section(self) -> &'static str {
        match self {
            Self::Claude | Self::ClaudeCode | Self::Cursor | Self::Cline => "mcpServers",
            Self::Zed => "context_servers",
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
        }
    }

    /// The files that hold for all projects. Clients that are set up for each project have none.
    pub(in crate::service) fn user_files(self, user: &User) -> Vec<PathBuf> {
        let mut applications = [
            user.config_folder(),
            user.folder.join("Library/Application Support"),
        ];
        if sno_platform::IS_MACOS {
            applications.reverse();
        }
        match self {
            Self::ClaudeCode | Self::Vscode => Vec::new(),
            Self::Claude => in_those_present(
                applications.map(|folder| folder.join("Claude")).into(),
                "claude_desktop_config.json",
            ),
            Self::Cline => {
                let mut folders = vec![user.folder.join(".cline/data")];
                let editors = applications.map(|folder| folder.join("Code"));
                let remote = user.folder.join(".vscode-server/data");
                let editors = editors.into_iter().chain([remote]);
                folders.extend(editors.map(|folder| folder.join(CLINE_IN_VS_CODE)));
                in_those_present(folders, "settings/cline_mcp_settings.json")
            }
            Self::Cursor => vec![user.folder.join(".cursor/mcp.json")],
            Self::Zed if sno_platform::IS_MACOS => {
                vec![user.folder.join(".config/zed/settings.json")]
            }
            Self::Zed => vec![user.config_folder().join("zed/settings.json")],
            Self::Codex => vec![user.folder_from("CODEX_HOME", ".codex").join("config.toml")],
        }
    }

    pub(super) fn project_file(self) -> Option<&'static str> {
        match self {
            Self::Claude | Self::Cline => None,
            Self::ClaudeCode => Some(".mcp.json"),
            Self::Cursor => Some(".cursor/mcp.json"),
            Self::Zed => Some(".zed/settings.json"),
            Self::Vscode => Some(".vscode/mcp.json"),
            Self::Codex => Some(".codex/config.toml"),
        }
    }

    /// Whether it tells a server which project is open, so that the entry suits any copy of it.
    pub(super) fn names_its_project(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Vscode)
    }

    pub(super) fn reads_only_plain_json(self) -> bool {
        matches!(self, Self::Claude | Self::ClaudeCode | Self::Cline)
    }
}

/// `file` in each of the folders that exists, or else in the first.
fn in_those_present(mut folders: Vec<PathBuf>, file: &str) -> Vec<PathBuf> {
    if folders.iter().any(|folder| folder.is_dir()) {
        folders.retain(|folder| folder.is_dir());
    } else {
        folders.truncate(1);
    }
    folders.iter().map(|folder| folder.join(file)).collect()
}
