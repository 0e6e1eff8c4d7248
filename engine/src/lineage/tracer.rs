//! Keeping the genealogy without keeping the ticks waiting.
//!
//! A full world founds hundreds of thousands of species between censuses, and taking them in lasts
//! about as long as the ticks do. So a large census goes to a thread of its own, where there are threads.

use futures_channel::oneshot;

use super::{Collection, Genealogy};
use crate::model::layout::Newcomer;
use crate::scenario::Scenario;

/// With fewer newcomers than this, a thread is not worth starting.
const LARGE: usize = if cfg!(target_arch = "wasm32") { usize::MAX } else { 2000 };

pub(crate) struct Tracer {
    genealogy: Genealogy,
    /// Set while a thread has the real one.
    away: Option<oneshot::Receiver<Genealogy>>,
}

impl Tracer {
    pub fn new(genealogy: Genealogy) -> Self {
        Self { genealogy, away: None }
    }

    /// Whether [`Self::genealogy`] would answer at once.
    pub fn is_idle(&mut self) -> bool {
        if let Some(Ok(Some(back))) = self.away.as_mut().map(oneshot::Receiver::try_recv) {
            (self.genealogy, self.away) = (back, None);
        }
        self.away.is_none()
    }

    /// With every collection that has been handed over.
    pub async fn genealogy(&mut self) -> &mut Genealogy {
        if let Some(away) = &mut self.away {
            self.genealogy = away.await.expect("the thread of the genealogy panicked");
            self.away = None;
        }
        &mut self.genealogy
    }

    pub async fn take_in(
        &mut self,
        scenario: &Scenario,
        found: Collection,
        newcomers: Vec<Newcomer>,
    ) {
        let genealogy = self.genealogy().await;
        if newcomers.len() < LARGE {
            return genealogy.update(scenario, &found, &newcomers);
        }
        let mut genealogy = std::mem::take(genealogy);
        let (scenario, (sender, receiver)) = (scenario.clone(), oneshot::channel());
        self.away = Some(receiver);
        std::thread::spawn(move || {
            genealogy.update(&scenario, &found, &newcomers);
            // The simulation may be gone.
            let _ = sender.send(genealogy);
        });
    }
}
