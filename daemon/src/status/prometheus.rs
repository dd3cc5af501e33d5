//! The Prometheus text format. Every label is a name of ours, so none needs escaping.

use std::fmt::Display;

use sno_toolchain::CacheStats;

use super::Status;
use super::metrics::{BUCKETS, Calls, Timings};

pub fn render(status: &Status, calls: &Calls) -> String {
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
        text += &format!("# HELP snod_{name} {help}\n# TYPE snod_{name} {kind}\n");
        text.extend(
            samples
                .iter()
                .map(|sample| format!("snod_{name}{sample}\n")),
        );
    };
    let single = |value: &dyn Display| vec![format!(" {value}")];
    let per_cache = |value: fn(&CacheStats) -> u64| {
        status
            .caches
            .iter()
            .map(|cache| format!("{{cache=\"{}\"}} {}", cache.name, value(cache)))
            .collect()
    };
    let per_tool = |value: fn(&Timings) -> u64| {
        calls
            .by_tool
            .iter()
            .map(|(tool, timings)| format!("{{tool=\"{tool}\"}} {}", value(timings)))
            .collect()
    };
    let clients = status.clients.iter().map(|clients| {
        format!(
            "{{transport=\"{}\",local=\"{}\"}} {}",
            clients.transport.as_str(),
            clients.local,
            clients.count
        )
    });
    let durations = calls
        .by_tool
        .iter()
        .flat_map(|(tool, timings)| histogram(tool, timings));

    family(
        "build_info",
        "gauge",
        "The daemon's version.",
        vec![format!("{{version=\"{}\"}} 1", status.version)],
    );
    family(
        "uptime_seconds",
        "gauge",
        "Time since the start.",
        single(&status.uptime_sec),
    );
    family(
        "clients",
        "gauge",
        "Open connections and HTTP sessions.",
        clients.collect(),
    );
    family(
        "projects",
        "gauge",
        "Project roots that have a client.",
        single(&status.projects.len()),
    );
    family(
        "running_calls",
        "gauge",
        "Calls that are running now.",
        single(&status.running_calls),
    );
    family(
        "calls_total",
        "counter",
        "Finished calls.",
        per_tool(|timings| timings.calls),
    );
    family(
        "call_errors_total",
        "counter",
        "Calls whose result was an error.",
        per_tool(|timings| timings.errors),
    );
    family(
        "call_duration_seconds",
        "histogram",
        "Time spent in a tool.",
        durations.collect(),
    );
    family(
        "cache_hits_total",
        "counter",
        "Look-ups that found their entry.",
        per_cache(|cache| cache.hits),
    );
    family(
        "cache_misses_total",
        "counter",
        "Look-ups that did not.",
        per_cache(|cache| cache.misses),
    );
    family(
        "cache_entries",
        "gauge",
        "Entries held.",
        per_cache(|cache| cache.entries),
    );
    family(
        "cache_bytes",
        "gauge",
        "Bytes held.",
        per_cache(|cache| cache.bytes),
    );
    text
}

fn histogram(tool: &str, timings: &Timings) -> Vec<String> {
    let bucket = |bound: &dyn Display, count: u64| {
        format!("_bucket{{tool=\"{tool}\",le=\"{bound}\"}} {count}")
    };
    let bounded = BUCKETS
        .iter()
        .zip(timings.at_most)
        .map(|(bound, count)| bucket(bound, count));
    let totals = [
        bucket(&"+Inf", timings.calls),
        format!("_sum{{tool=\"{tool}\"}} {}", timings.total.as_secs_f64()),
        format!("_count{{tool=\"{tool}\"}} {}", timings.calls),
    ];
    bounded.chain(totals).collect()
}
