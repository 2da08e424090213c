//! Finds ranks whose steps are not equally long. It needs no crates.

#[macro_use]
mod msprof;

use msprof::*;
use std::{mem::size_of, ptr::null};

/// A mean step this much longer than the shortest is worth a finding.
const LEAST_EXCESS: f64 = 0.1;

/// The shortest and the mean of the known durations, if there are at least two.
fn shortest_and_mean(dur_ns: &[i64]) -> Option<(i64, i64)> {
    let known: Vec<i64> = dur_ns.iter().copied().filter(|&ns| ns != NULL_I64).collect();
    let shortest_ns = *known.iter().min()?;

    (known.len() >= 2).then(|| (shortest_ns, known.iter().sum::<i64>() / known.len() as i64))
}

unsafe extern "C" fn map(run: *mut Run, profile: *const Profile) -> Status {
    let host = &*(*run).host;
    let steps = (host.model_table)(run, profile, text!("steps"));
    let (shortest_ns, mean_ns) = match shortest_and_mean(integers(run, steps, text!("dur_ns"))) {
        Some(times) => times,
        None => return msp_skip(run, text!("Collect at least two steps."), null(), 0),
    };

    if mean_ns as f64 > shortest_ns as f64 * (1.0 + LEAST_EXCESS) {
        let evidence = [
            Field { name: text!("rank"), value: Cell::int32((*profile).rank) },
            Field { name: text!("shortest_us"), value: Cell::us(shortest_ns) },
            Field { name: text!("mean_us"), value: Cell::us(mean_ns) },
        ];
        let finding = Finding {
            struct_size: size_of::<Finding>() as u32,
            severity: SEVERITY_LOW,
            id: text!("uneven-steps.spread"),
            recoverable_us: Cell::us(mean_ns - shortest_ns),
            evidence: evidence.as_ptr(),
            n_evidence: evidence.len() as u32,
            title: text!("Rank {rank}'s steps take {mean_us:ms}, but one took {shortest_us:ms}"),
            remedy: text!("Compare a long step with the shortest one."),
            ..std::mem::zeroed()
        };

        (host.add_finding)(run, &finding);
    }
    OK
}

const ANALYZER: &Analyzer = &Analyzer {
    struct_size: size_of::<Analyzer>() as u32,
    flags: 0,
    name: text!("uneven-steps"),
    version: text!("1.0"),
    summary: text!("Finds ranks whose steps are not equally long"),
    options: null(),
    needed_tables: null(),
    optional_tables: null(),
    needed_analyzers: null(),
    optional_analyzers: null(),
    map: Some(map),
    reduce: None,
};
const ANALYZERS: &[*const Analyzer] = &[ANALYZER, null()];

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static msp_plugin: Plugin = Plugin {
    struct_size: size_of::<Plugin>() as u32,
    min_api_level: API_LEVEL,
    analyzers: ANALYZERS.as_ptr(),
};
