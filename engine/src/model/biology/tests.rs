use gigaplate_language::ir::Interval;

use super::*;
use crate::model::layout::{FIRST_PATCH, PERCENT};
use crate::model::parameters::{Decimal, PARAMETERS, Parameters};
use crate::model::rates::{Dither, ExactRates, Rates};
use crate::model::rules::random::{DitherSequence, mix_word};

/// Every parameter at its largest, and then each in turn at its smallest, with every rate rounded up.
fn extreme_rates() -> Vec<Rates> {
    let up = Dither { for_rates: u32::MAX, for_products: [0xffff; 3], for_maps: 0 };
    let with_smallest = |smallest: usize| {
        let mut parameters = Parameters::default();
        for (nth, known) in PARAMETERS.iter().enumerate() {
            let value = if nth == smallest { known.least } else { known.most };
            *(known.field)(&mut parameters) = Decimal::of(value);
        }
        ExactRates::new(&parameters).round(&up)
    };
    (0..=PARAMETERS.len()).map(with_smallest).collect()
}

fn rate_word(rates: &Rates, nth: u8) -> u32 {
    bytemuck::cast_slice(bytemuck::bytes_of(rates))[nth as usize]
}

#[test]
fn inputs_have_the_ranges_of_the_layout_and_of_the_parameters() {
    let rates = extreme_rates();
    for LibraryInput { source, range } in LIBRARY.inputs() {
        let most = range.most as u32;
        match source.split_once('.') {
            Some(("rates", field)) => {
                let words = rates.iter().map(|rates| rate_word(rates, rate_index(field).unwrap()));
                let largest = words.max().unwrap();
                assert!(largest <= most, "{source} reaches {largest}");
            }
            Some((_, "diet" | "armour" | "immunity")) => assert_eq!(most, PERCENT, "{source}"),
            Some(("seasons", _)) => assert_eq!(most, Seasons(FIRST_PATCH).winter() - 1),
            // The rules take the capacity of a field from its range, so that must be exact.
            Some((word, field)) => assert_eq!(Some(most), field_of(word, field, !0), "{source}"),
            None => {
                let code = compiled::CODES.iter().find(|(name, _)| name == source);
                assert!(code.is_none_or(|&(_, code)| code <= most), "{source}");
            }
        }
    }
}

#[test]
fn a_kernel_works_out_the_same_words_as_the_passes() {
    let mut builder = Builder::default();
    let mut word = |nth| builder.input(Input::Tick(nth), Interval::WORD);
    let [vitals, traits, ground, physiology, environment] = [0, 1, 2, 3, 4].map(&mut word);
    let words = CellWords { vitals, traits, ground, physiology, environment };
    let outputs = [upkeep(&mut builder, &words), division_chance(&mut builder, &words)];
    assert!(!builder.take_overflow());
    let program = builder.finish(&outputs);

    let usual = ExactRates::new(&Parameters::default());
    let usual = (0..100).map(|tick| usual.round(&DitherSequence::new(1).at(tick)));
    for (nth, rates) in (0..).zip(usual.chain(extreme_rates())) {
        let random = |which: u32| mix_word(8 * nth + which + 1);
        let percent = |which| random(which) % (PERCENT + 1);
        let traits = Traits(random(0)).with_diet(percent(1)).with_armour(percent(2));
        let physiology = Physiology(random(3)).with_immunity(percent(4));
        let environment = Environment(random(5));
        let read = |input: &Input| match *input {
            Input::Rate(nth) => rate_word(&rates, nth),
            Input::Tick(nth) => [0, traits.0, 0, physiology.0, environment.0][nth as usize],
            _ => unreachable!(),
        };
        let expected = [
            compiled::upkeep(&rates, traits, physiology, environment),
            compiled::division_chance(&rates, physiology, environment.dose()),
        ];
        assert_eq!(program.evaluate(read, |_, _| 0), expected);
    }
}
