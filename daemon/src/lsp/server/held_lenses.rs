//! Requests for code lenses, whose answers may wait for a proof while other requests go on.

use std::time::{Duration, Instant};

use serde_json::Value;
use sno_types::Digest;

use super::{Server, Stopped};
use crate::lsp::features::lenses::{self, Lenses};
use crate::lsp::features::{AboutDocument, Context};
use crate::lsp::protocol::message::{Message, RpcError, answer};

/// Until it has an answer, an editor shows the lenses of the earlier text. So the wait is short,
/// and longer only for one that cannot be told to ask again.
const WAIT: Duration = Duration::from_millis(150);
const WAIT_WITHOUT_REFRESH: Duration = Duration::from_secs(3);
const MAX_HELD: usize = 64;

pub struct HeldLenses {
    pub id: Value,
    pub uri: String,
    digest: Digest,
    deadline: Instant,
}

impl Server {
    pub(super) fn ask_for_lenses(&mut self, id: &Value, message: &Message) {
        let uri = match message.params::<AboutDocument>() {
            Ok(params) => params.text_document.uri,
            Err(error) => return self.respond(id, &Err(error)),
        };
        let prover = self.prover.clone();
        let lenses = self.in_request(|context| lenses::of(context, &prover, &uri));
        let wait = if self.capabilities.refreshes_lenses {
            WAIT
        } else {
            WAIT_WITHOUT_REFRESH
        };
        match lenses {
            Ok(Some(lenses)) if lenses.await_proof && self.held_lenses.len() < MAX_HELD => {
                self.held_lenses.push(HeldLenses {
                    id: id.clone(),
                    uri,
                    digest: lenses.digest,
                    deadline: Instant::now() + wait,
                });
            }
            lenses => self.show_lenses(id, &uri, lenses),
        }
    }

    fn show_lenses(&mut self, id: &Value, uri: &str, lenses: Result<Option<Lenses>, RpcError>) {
        let lenses = match lenses {
            Ok(Some(lenses)) => lenses,
            Ok(None) => return self.respond(id, &answer(&[(); 0])),
            Err(error) => return self.respond(id, &Err(error)),
        };
        if let Some(shown) = self.shown.get_mut(uri) {
            shown.lenses = Some(lenses.digest);
            shown.lenses_await_proof = lenses.await_proof;
            shown.knows_early_verdicts = lenses.have_early_verdicts;
        }
        self.respond(id, &answer(&lenses.list));
    }

    pub(super) fn next_lens_deadline(&self) -> Option<Instant> {
        self.held_lenses.iter().map(|held| held.deadline).min()
    }

    /// Answers the requests that need wait no longer, and has those asked again that waited in vain.
    pub(super) fn follow_proofs(&mut self) {
        let prover = self.prover.clone();
        let is_known = |digest| prover.verdicts(digest).is_some();
        let is_due =
            |held: &mut HeldLenses| is_known(held.digest) || held.deadline <= Instant::now();
        let due: Vec<HeldLenses> = self.held_lenses.extract_if(.., is_due).collect();
        for HeldLenses { id, uri, .. } in due {
            // An import may have changed meanwhile.
            let afresh = |context: &mut Context| lenses::of(context, &prover, &uri);
            let lenses = match self.within_budget(afresh) {
                Ok(lenses) => Ok(lenses),
                Err(Stopped::Interrupted) => Err(RpcError::cancelled()),
                Err(Stopped::Failed(error)) => Err(error),
            };
            self.show_lenses(&id, &uri, lenses);
        }
        let mut has_news = false;
        for shown in self.shown.values_mut() {
            if shown.lenses_await_proof && shown.lenses.is_some_and(is_known) {
                shown.lenses_await_proof = false;
                has_news = true;
            }
            let has_early = |digest| prover.early_findings(digest).is_some();
            if shown.lenses_await_proof
                && !shown.knows_early_verdicts
                && shown.lenses.is_some_and(has_early)
            {
                shown.knows_early_verdicts = true;
                has_news = true;
            }
        }
        if has_news {
            self.refresh_lenses();
        }
    }

    pub(super) fn fail_held_lenses(&mut self, is_it: impl Fn(&HeldLenses) -> bool, why: &RpcError) {
        let failed: Vec<HeldLenses> = self.held_lenses.extract_if(.., |it| is_it(it)).collect();
        for held in failed {
            self.respond(&held.id, &Err(why.clone()));
        }
    }

    pub(super) fn refresh_lenses(&mut self) {
        if self.capabilities.refreshes_lenses {
            self.request("workspace/codeLens/refresh");
        }
    }
}
