//! Colours in the language, and the kernels of views. A colour is the whole number 0xRRGGBB.

use gigaplate_language::ir::{Builder, Interval, Node};
use gigaplate_language::lower::{Scope, values};
use gigaplate_language::number::{Number, Outcome, ratio, typed};
use gigaplate_language::syntax::Call;

use super::{Compiler, Context};
use crate::common::error::{Error, Result};
use crate::common::name::Name;
use crate::model::declared::Conditions;
use crate::model::declared::code::Code;
use crate::model::declared::declarations::{Declarations, Domain};
use crate::model::declared::kernel::{Input, Kernel, Place, Plane};
use crate::model::declared::plane_layout::COLOUR_PLANES;
use crate::model::palette::{AGAR, SCALE, bytes, hex, label_colour};
use crate::model::quantity::Unit;

pub(super) const COLOUR_FUNCTIONS: [&str; 4] = ["rgb", "mix", "scale", "rainbow"];
const WHITE: u32 = 0xff_ffff;
/// Cells in a view that gives them no colour.
const PLAIN_CELL: u32 = 0xc8_ccd4;
/// Hues of about equal lightness, which end where they start.
const RAINBOW: [u32; 9] =
    [0xf2545b, 0xf7943c, 0xe9d23f, 0x6fcf57, 0x2cc6b0, 0x3d9bf5, 0x8a6ff0, 0xdd5fcb, 0xf2545b];

fn colour_word(b: &mut Builder<Input>, colour: &Number) -> Outcome<Node> {
    let word = colour.to_whole(b)?;
    Ok(b.clamp(word, Interval::up_to(WHITE)))
}

/// A share from 0 to 1, out of 256.
fn weight(b: &mut Builder<Input>, share: &Number) -> Outcome<Node> {
    let (zero, one) = (Number::of(b, 0), Number::of(b, 1));
    let weight = share.max(b, &zero)?.min(b, &one)?.floor_in(b, &ratio(256).recip())?;
    Ok(b.clamp(weight, Interval::up_to(256)))
}

/// As `palette::mix_colours`. Red and blue share one product.
fn mix(b: &mut Builder<Input>, [from, to]: [Node; 2], weight: Node) -> Node {
    let (whole, eight) = (b.constant(256), b.constant(8));
    let rest = b.subtract(whole, weight);
    [0xff_00ff, 0x00_ff00].into_iter().fold(b.constant(0), |mixed, channels| {
        let channels = b.constant(channels);
        let [from, to] = [(from, rest), (to, weight)].map(|(colour, share)| {
            let part = b.and(colour, channels);
            b.multiply(part, share)
        });
        let sum = b.add(from, to);
        let sum = b.assume(sum, Interval::WORD);
        let mean = b.shift_right(sum, eight);
        let part = b.and(mean, channels);
        b.or(mixed, part)
    })
}

/// The nth of these colours, or the last.
fn look_up(b: &mut Builder<Input>, colours: &[u32], nth: Node) -> Node {
    (0..).zip(colours).fold(b.constant(0), |earlier, (index, &colour)| {
        let (index, colour) = (b.constant(index), b.constant(colour));
        let is_earlier = b.less(nth, index);
        b.select(is_earlier, earlier, colour)
    })
}

/// As `palette::scale_colour`.
fn gradient(b: &mut Builder<Input>, stops: &[u32; 9], share: &Number) -> Outcome<Node> {
    let height = weight(b, share)?;
    let (nth, within, eight) = (b.field(height, 5, 15), b.field(height, 0, 31), b.constant(8));
    let (ends, weight) =
        ([look_up(b, stops, nth), look_up(b, &stops[1..], nth)], b.multiply(within, eight));
    Ok(mix(b, ends, weight))
}

/// How far a level lies along its quantity's colour scale. It is worked out from the part of the scale
/// that the quantity can reach, and without low bits that no colour shows, so that 32 bits fit.
fn share_of_scale(b: &mut Builder<Input>, domain: &Domain, level: Node) -> Outcome {
    const KEPT_BITS: u32 = 20;
    let [low, high] = domain.scale.map(|end| end / domain.step - f64::from(domain.least));
    let (from, to) = (low.round() as i128, high.ceil() as i128);
    let [least, most] = [from, to].map(|end| end.clamp(0, domain.max_level.into()));
    let dropped = Interval::new(0, to - from).bits().saturating_sub(KEPT_BITS);
    let unreached = (least - from).clamp(0, to - from) >> dropped;
    let level = b.clamp(level, Interval::new(least, most));
    let [least, count, unreached] = [least, dropped.into(), unreached].map(|word| b.constant(word));
    let above = b.subtract(level, least);
    let above = b.shift_right(above, count);
    let [low, high] = domain.scale.map(typed);
    let unit = ratio(1 << dropped) * typed(domain.step) / (high - low);
    Number::whole(b.add(above, unreached)).times(b, &unit)
}

impl Compiler<'_> {
    pub(super) fn colour_function(&mut self, call: &Call) -> Result<Number> {
        let span = &call.function.span;
        let colour = match call.function.text.as_str() {
            "rgb" => {
                let channels = values(self, call, ["red", "green", "blue"])?;
                self.compute(span, |b| {
                    channels.iter().try_fold(b.constant(0), |colour, channel| {
                        let (level, base) = (channel.round_in(b, &ratio(1))?, b.constant(256));
                        let (level, higher) =
                            (b.clamp(level, Interval::up_to(255)), b.multiply(colour, base));
                        Ok(b.add(higher, level))
                    })
                })
            }
            "mix" => {
                let [from, to, share] = values(self, call, ["colour", "other_colour", "share"])?;
                self.compute(span, |b| {
                    let (ends, weight) =
                        ([colour_word(b, &from)?, colour_word(b, &to)?], weight(b, &share)?);
                    Ok(mix(b, ends, weight))
                })
            }
            name => {
                let [share] = values(self, call, ["share"])?;
                self.compute(span, |b| match name {
                    "scale" => gradient(b, &SCALE, &share),
                    _ => {
                        let one = Number::of(b, 1);
                        let turn = share.remainder(b, &one)?;
                        gradient(b, &RAINBOW, &turn)
                    }
                })
            }
        };
        colour.map(Number::whole)
    }

    fn colour(&mut self, code: Option<&Code>, otherwise: u32) -> Result<Node> {
        let Some(code) = code else { return Ok(self.constant(otherwise)) };
        let colour = self.formula(code)?;
        self.in_code(code, |this| this.compute(&code.span(), |b| colour_word(b, &colour)))
    }

    /// The colours of the cell and the ground in the view of a field or a variable.
    fn quantity_colours(&mut self, domain: &Domain) -> Result<[Node; 2]> {
        let agar = self.constant(AGAR);
        let Some(slot) = self.slot(domain.name.as_str()) else { return Ok([agar; 2]) };
        let level = self.level(&slot, Place::Here);
        let colour = if domain.states.is_empty() {
            self.compute(&(0..0), |b| {
                let share = share_of_scale(b, domain, level)?;
                gradient(b, &SCALE, &share)
            })?
        } else {
            let colour = |state| {
                if state == 0 && !slot.needs_cell { AGAR } else { hex(bytes(label_colour(state))) }
            };
            look_up(self.b(), &(0..=domain.max_level).map(colour).collect::<Vec<_>>(), level)
        };
        Ok([colour, if slot.needs_cell { agar } else { colour }])
    }
}

pub fn view(
    declarations: &Declarations,
    conditions: &Conditions,
    name: Name,
    levels: Option<[u32; 2]>,
) -> Result<Kernel> {
    let mut compiler = Compiler::new(declarations, conditions, Context::View);
    let unknown = || Error::input(format!("no view is called \"{name}\""));
    let view = declarations.views.iter().find(|view| view.name == name);
    let colours = match view {
        Some(view) => {
            let ground = compiler.colour(view.ground.as_ref(), AGAR)?;
            compiler.known_cells.push(Place::Here);
            [compiler.colour(view.cells.as_ref(), PLAIN_CELL)?, ground]
        }
        None => {
            let domain = declarations.domains().find(|domain| domain.name == name);
            let domain = domain.ok_or_else(unknown)?;
            let value = |level: u32| Unit::of(domain).value(level.into());
            let scale = levels.map_or(domain.scale, |levels| levels.map(value));
            compiler.quantity_colours(&Domain { scale, ..domain.clone() })?
        }
    };
    for (plane, colour) in COLOUR_PLANES.into_iter().zip(colours) {
        compiler.set_word(Plane::Scratch(plane), Place::Here, colour);
    }
    compiler
        .finish_checked(view.and_then(|view| view.cells.as_ref().or(view.ground.as_ref())))?
        .ok_or_else(unknown)
}
