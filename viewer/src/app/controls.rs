//! Where each control is on the screen, from egui's AccessKit tree. The tests of the real window and
//! of the page use it to find a control by its label.

use egui::accesskit::{Node, TreeUpdate};
use egui::{Context, FullOutput, Plugin};
use serde_json::{Value, json};

/// Calls `report` after each frame whose controls differ from the last one's. It gets a JSON list,
/// with a `role`, a `label` and a `rect` (left, top, right and bottom, in points) for each control.
///
/// Only the first call for a context has any effect.
pub fn watch(ctx: &Context, report: impl Fn(&str) + Send + Sync + 'static) {
    ctx.add_plugin(Watcher { last: String::new(), report: Box::new(report) });
}

struct Watcher {
    last: String,
    report: Box<dyn Fn(&str) + Send + Sync>,
}

impl Plugin for Watcher {
    fn debug_name(&self) -> &'static str {
        "controls"
    }

    fn setup(&mut self, ctx: &Context) {
        ctx.enable_accesskit();
        ctx.request_repaint();
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        let Some(tree) = &output.platform_output.accesskit_update else { return };
        let controls: Value =
            tree.nodes.iter().filter_map(|(_, node)| describe(node, tree)).collect();
        let text = controls.to_string();
        if text != self.last {
            (self.report)(&text);
            self.last = text;
        }
    }
}

fn describe(node: &Node, tree: &TreeUpdate) -> Option<Value> {
    // A slider or a field may take its label from the text beside it.
    let text_beside = || {
        let label_id = node.labelled_by().first()?;
        tree.nodes.iter().find(|(id, _)| id == label_id)?.1.value()
    };
    let (label, rect) = (node.label().or_else(text_beside)?, node.bounds()?);
    let role = format!("{:?}", node.role());
    Some(json!({ "role": role, "label": label, "rect": [rect.x0, rect.y0, rect.x1, rect.y1] }))
}
