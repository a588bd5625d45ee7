//! The report's figures. Each function describes one from the summary, or none if the experiment has nothing for it.

mod compiling;
mod draw;
mod figure;
mod options;
mod raster;
mod scale;
mod speed;
mod tiers;
mod timeline;

pub use figure::Figure;

use crate::statistics::Summary;
use figure::{Axis, Panel};

/// Every figure that the experiment has data for, in the report's order.
pub fn figures(summary: &Summary) -> Vec<Figure> {
    let mut figures = vec![speed::front(summary), speed::tier_cost(summary), speed::by_workload(summary)];
    figures.extend(options::ablations(summary));
    figures.extend(options::sweeps(summary));
    figures.extend(timeline::curves(summary));
    figures.extend(timeline::events(summary));
    figures.extend(tiers::time(summary));
    figures.extend([tiers::break_even(summary), speed::hindsight(summary)]);
    figures.extend(compiling::by_pass(summary));
    figures.extend(compiling::by_size(summary));
    figures.push(speed::memory(summary));
    figures.iter_mut().for_each(|figure| figure.panels.retain(Panel::shows_something));
    figures.retain(|figure| !figure.panels.is_empty());
    figures
}

fn speedup_axis(summary: &Summary) -> Axis {
    Axis::Log(format!("steady-state speed-up over {}", crate::text::shorten(&summary.plan().reference, 32)))
}

/// The first of several files keeps the plain name.
fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.to_owned() } else { format!("{name}-{}", index + 1) }
}
