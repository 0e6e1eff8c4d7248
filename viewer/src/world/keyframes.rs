//! Making keyframes. Natively, a world on a GPU runs on while its keyframe is packed.

use std::time::Duration;

use gigaplate_engine::{Result, Simulation};

use super::timeline::Timeline;
use crate::storage::file::Bytes;

/// A keyframe that has been added to the timeline's current history.
pub struct Added {
    pub tick: u64,
    pub bytes: Bytes,
    /// How long it took to pack beside the ticks.
    pub in_background: Duration,
}

/// Packs one keyframe at a time.
#[derive(Default)]
pub struct KeyframeMaker {
    #[cfg(not(target_arch = "wasm32"))]
    packing: Option<Packing>,
}

#[cfg(not(target_arch = "wasm32"))]
struct Packing {
    recording: gigaplate_engine::Recording,
    start: web_time::Instant,
    bytes: gigaplate_engine::Draining<Result<Vec<u8>>>,
}

impl KeyframeMaker {
    /// Starts a keyframe, and gives it at once if the world had to stand still for it.
    pub async fn start(
        &mut self,
        world: &mut Simulation,
        timeline: &mut Timeline,
    ) -> Result<Option<Added>> {
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(capture) = world.capture().await? {
            timeline.extend_recording(world).await?;
            let (recording, start) = (capture.recording().clone(), web_time::Instant::now());
            let bytes = capture.drain(async |capture| {
                let mut bytes = Vec::new();
                capture.save(&mut bytes).await?;
                bytes.shrink_to_fit();
                Ok(bytes)
            });
            self.packing = Some(Packing { recording, start, bytes });
            return Ok(None);
        }
        let bytes = timeline.add_keyframe(world).await?;
        Ok(Some(Added { tick: world.tick(), bytes, in_background: Duration::ZERO }))
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl KeyframeMaker {
    pub fn is_busy(&self) -> bool {
        self.packing.is_some()
    }

    /// Adds a keyframe that has been packed. It is given unless its history has been set aside
    /// since.
    pub async fn collect(&mut self, timeline: &mut Timeline) -> Result<Option<Added>> {
        let packed = self.packing.take_if(|packing| packing.bytes.is_finished());
        let Some(Packing { recording, start, bytes }) = packed else { return Ok(None) };
        let (tick, bytes) = (recording.tick(), std::sync::Arc::new(bytes.finish().await?));
        let is_current = timeline.recording.continues(&recording);
        timeline.insert(recording, bytes.clone(), super::timeline::BUDGET_BYTES);
        Ok(is_current.then(|| Added { tick, bytes, in_background: start.elapsed() }))
    }
}

/// A page has no threads.
#[cfg(target_arch = "wasm32")]
impl KeyframeMaker {
    pub fn is_busy(&self) -> bool {
        false
    }

    pub async fn collect(&mut self, _: &mut Timeline) -> Result<Option<Added>> {
        Ok(None)
    }
}
