//! The results as small bar charts in one SVG. It has no background, and its colours suit a light and a dark one.

use super::{
    contender::Contender,
    results::{Measure, Results, Size, Spread, figure},
};

const COLUMNS: usize = 3;
const PANEL_WIDTH: usize = 320;
const NAME_WIDTH: usize = 116;
const BAR_WIDTH: f64 = 140.0;
const ROW_HEIGHT: usize = 20;
const TITLE_HEIGHT: usize = 44;
const GAP: usize = 18;

const STYLE: &str = "text{font:12px system-ui,sans-serif;fill:#76808c}.title{font-size:14px;font-weight:600}\
    rect{fill:#8c959f;opacity:.55}path{stroke:#76808c;fill:none}\
    .ours rect{fill:#2f81f7;opacity:1}.ours text{fill:#2f81f7;font-weight:600}";

const PANELS: &[(&str, &str, Measure)] = &[
    ("Time to converge", "seconds", Measure::Converge),
    ("Operator CPU to converge", "seconds", Measure::Cpu),
    ("Restart to caught up", "seconds", Measure::Restart),
    ("Peak memory", "MiB", Measure::PeakMemory),
    ("Settled memory", "MiB", Measure::SettledMemory),
    ("Memory of many operators", "MiB", Measure::ProportionalMemory),
    ("Spec change to child written, p50", "ms", Measure::ChangeP50),
    ("Spec change to child written, p99", "ms", Measure::ChangeP99),
    ("Drift to repair, p50", "ms", Measure::RepairP50),
];

struct Panel {
    title: &'static str,
    unit: &'static str,
    size: Size,
    bars: Vec<(Contender, Spread)>,
}

pub fn draw(results: &Results) -> String {
    let panel = |&(title, unit, measure): &(&'static str, &'static str, Measure)| {
        let size =
            if measure == Measure::ProportionalMemory { results.crowd() } else { results.largest(measure) }?;
        let bar = |contender: &Contender| Some((*contender, results.spread(*contender, size, measure)?));
        Some(Panel { title, unit, size, bars: Contender::all().iter().filter_map(bar).collect() })
    };
    let panels: Vec<Panel> = PANELS.iter().filter_map(panel).collect();
    let (mut body, mut top) = (String::new(), 0);
    for row in panels.chunks(COLUMNS) {
        for (column, panel) in row.iter().enumerate() {
            body +=
                &format!("<g transform='translate({},{top})'>\n{}</g>\n", column * PANEL_WIDTH, panel.draw());
        }
        top += TITLE_HEIGHT + ROW_HEIGHT * row.iter().map(|panel| panel.bars.len()).max().unwrap_or(0) + GAP;
    }
    let (width, height) = (COLUMNS * PANEL_WIDTH, top + ROW_HEIGHT);
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
         role='img'>\n<title>homeostat beside native operators</title>\n<style>{STYLE}</style>\n{body}\
         <text x='4' y='{}'>Shorter is better. A bar is the median of the rounds, and a line their range.</text>\n\
         </svg>\n",
        top + 10
    )
}

impl Panel {
    fn draw(&self) -> String {
        let Self { title, unit, size, bars } = self;
        let longest = bars.iter().map(|(_, spread)| spread.most).fold(f64::MIN_POSITIVE, f64::max);
        let mut svg = format!("<text class='title' x='4' y='16'>{title}</text>\n");
        svg += &format!("<text x='4' y='33'>{unit}, with {size}</text>\n");
        for (row, (contender, spread)) in bars.iter().enumerate() {
            let [median, least, most] =
                [spread.median, spread.least, spread.most].map(|at| at / longest * BAR_WIDTH);
            let class = if *contender == Contender::Homeostat { " class='ours'" } else { "" };
            svg += &format!(
                "<g{class} transform='translate({NAME_WIDTH},{})'><text x='-6' y='11' text-anchor='end'>{}</text>\
                 <rect width='{:.1}' height='14' rx='2'/><path d='M{least:.1} 7H{most:.1}'/>\
                 <text x='{:.1}' y='11'>{}</text></g>\n",
                TITLE_HEIGHT + row * ROW_HEIGHT,
                contender.name(),
                median.max(1.0),
                most + 6.0,
                figure(spread.median),
            );
        }
        svg
    }
}
