"""Run the benchmarks named on the command line, or all of them, and print Markdown tables."""

import sys

from . import browser, calls, classroom, engine, folds, heavy, neighbours, network, room

BENCHMARKS = {
    "engine": engine.benchmark_against_baseline,
    "memory": engine.benchmark_memory,
    "folds": folds.benchmark_against_scikit_learn,
    "neighbours": neighbours.benchmark_against_scikit_learn,
    "network": network.benchmark_against_scikit_learn,
    "calls": calls.benchmark_core_calls,
    "pages": calls.benchmark_pages,
    "sliders": browser.benchmark_sliders,
    "refits": browser.benchmark_refits,
    "lag": browser.benchmark_preview_lag,
    "taps": browser.benchmark_point_clicks,
    "visits": browser.benchmark_first_visits,
    "class": classroom.benchmark_class_sizes,
    "drags": classroom.benchmark_slider_previews,
    "room": room.benchmark_plans,
    "first": classroom.benchmark_cold_start,
    "baseline": classroom.benchmark_baseline_app,
    "strain": classroom.benchmark_under_load,
    "downloads": classroom.benchmark_downloads,
    "training": heavy.benchmark_concurrent_training,
    "uploads": heavy.benchmark_large_uploads,
    "stalls": heavy.benchmark_upload_stalls,
    "soak": classroom.benchmark_soak,
}

if unknown_names := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(
        f"There is no benchmark {', '.join(unknown_names)}. Choose from {', '.join(BENCHMARKS)}."
    )
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n")
    for index, row in enumerate(BENCHMARKS[name]()):
        if index == 0:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        print("|", " | ".join(map(str, row.values())), "|", flush=True)
