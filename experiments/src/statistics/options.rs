//! The variants of ablations and sweeps, in their groups.

use super::{Ratio, Summary};
use crate::config::Origin;

/// A variant, and what became of it with each switch off.
pub struct Ablation<'a> {
    /// The variant with every switch on.
    pub base: &'a str,
    /// The switch whose absence hurts most comes first.
    pub switches: Vec<Switch<'a>>,
}

/// What turning one switch off did.
pub struct Switch<'a> {
    /// Its key.
    pub option: &'a str,
    /// Speed without it over speed with it.
    pub speed: Ratio,
    /// Compile time without it over compile time with it.
    pub compile_time: Option<f64>,
}

/// The variants that one `sweep` stands for.
pub struct Sweep<'a> {
    /// The name of the table that has it.
    pub family: &'a str,
    /// The options that vary.
    pub options: &'a [String],
    /// Places among the plan's variants.
    pub variants: Vec<usize>,
}

impl<'a> Summary<'a> {
    /// Every ablation of the plan.
    pub fn ablations(&self) -> Vec<Ablation<'a>> {
        let (variants, workloads) = (&self.plan().variants, self.plan().workloads.len());
        let compile_ms =
            |index: usize| self.overall[index].work.as_ref().map(|work| work.compile_ms).filter(|ms| *ms > 0.0);
        let ablation = |base: usize| {
            let switch = |index: usize| match &variants[index].origin {
                Origin::Ablation { base: name, option } if *name == variants[base].name => Some(Switch {
                    option,
                    speed: self.ratio(base, index, 0..workloads)?,
                    compile_time: compile_ms(index).zip(compile_ms(base)).map(|(without, with)| without / with),
                }),
                _ => None,
            };
            let mut switches: Vec<Switch> = (0..variants.len()).filter_map(switch).collect();
            switches.sort_by(|a, b| a.speed.value.total_cmp(&b.speed.value));
            (!switches.is_empty()).then_some(Ablation { base: &variants[base].name, switches })
        };
        (0..variants.len()).filter_map(ablation).collect()
    }

    /// Every sweep of the plan.
    pub fn sweeps(&self) -> Vec<Sweep<'a>> {
        let mut sweeps: Vec<Sweep> = Vec::new();
        for (index, variant) in self.plan().variants.iter().enumerate() {
            let Origin::Sweep { family, options } = &variant.origin else { continue };
            match sweeps.last_mut().filter(|sweep| sweep.family == family && sweep.options == options) {
                Some(sweep) => sweep.variants.push(index),
                None => sweeps.push(Sweep { family, options, variants: vec![index] }),
            }
        }
        sweeps
    }
}
