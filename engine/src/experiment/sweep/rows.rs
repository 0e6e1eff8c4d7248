//! The columns of a sweep's table, and one run from its start to its rows.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::finished::RunRows;
use super::folder::SweepFolder;
use super::plan::{OWN_COLUMNS, SweepPlan, SweepRun};
use crate::backend::Backend;
use crate::experiment::error::Result;
use crate::experiment::files::table::{Entry, Table};
use crate::experiment::run::Run;
use crate::experiment::run::rows::{KeptRows, RowOptions};
use crate::experiment::run::summary::RunSummary;
use crate::experiment::schedule::Schedule;
use crate::scenario::Command;
use crate::simulation::Stop;

/// The columns that are known before any run. A run can have more, such as the founders that its
/// seed draws from a snapshot.
pub fn header(plan: &SweepPlan) -> Vec<String> {
    let [run, others @ ..] = OWN_COLUMNS;
    let settings = [run].into_iter().chain(plan.varied_keys()).chain(others);
    settings.map(str::to_owned).chain(plan.statistics.iter().cloned()).collect()
}

/// Reads a cell of the table. A hash, or a condition's name, can look like a number.
pub fn parse_cell(column: &str, cell: &str) -> Entry {
    let [_, _, text @ ..] = OWN_COLUMNS;
    if text.contains(&column) { Entry::parse_text(cell) } else { Entry::parse(cell) }
}

/// Does the nth run, saves its other files, and gives its rows, unless it is cancelled first.
pub async fn do_run(
    folder: &SweepFolder,
    nth: u64,
    backend: &Backend,
    cancelled: &AtomicBool,
) -> Result<Option<RunRows>> {
    let (plan, end) = (&folder.plan, *folder.plan.span().end());
    let SweepRun { start, values } = plan.run(nth)?;
    let (world, commands) = plan.source.open_world(start, backend).await?;
    let mut run = Run::new(world, None)?;
    choose_rows(&mut run, plan)?;
    for command in &commands {
        run.world_mut().execute(command).await?;
    }
    let flow =
        || if cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let mut next = run.world().tick();
    loop {
        run.advance(next, |_| flow()).await?;
        if flow().is_break() {
            return Ok(None);
        }
        let tick = run.world().tick();
        for content in plan.scheduled.due_at(tick) {
            folder.save_scheduled(nth, content, run.world_mut()).await?;
        }
        match run.world().stopped() {
            _ if tick >= end => break,
            // Any command lets a world go on, until the next census finds it extinct again.
            Some(Stop::Extinction) if plan.settings.after_extinction => {
                run.world_mut().execute(&Command::lift(None)).await?;
            }
            Some(_) => break,
            None => {}
        }
        next = plan.scheduled.schedules().filter_map(|at| at.next_after(tick)).fold(end, u64::min);
    }
    run.run_to(run.world().tick(), |_| flow()).await?;
    let summary = run.summary().await?;
    let ending = [stop_reason(&run, &summary), summary.hash.to_string()];
    let rows = run_table(plan, nth, &values, ending, &run.table().await?);
    folder.save_attachments(nth, run.world_mut()).await?;
    Ok(Some(RunRows::new(nth, &rows)?))
}

fn choose_rows(run: &mut Run, plan: &SweepPlan) -> Result<()> {
    let (every, before) = (plan.settings.every.clone(), plan.settings.before_events);
    if every.is_none() && !before {
        run.skip_row();
    }
    let ticks = every.or(Some(Schedule::at([])));
    run.set_row_options(RowOptions { ticks, before_events: before, before_commands: before })?;
    run.keep_rows(KeptRows::default())
}

/// A run's table: the [`header`], and then any columns of its own. Only the last row has the `ending`.
fn run_table(
    plan: &SweepPlan,
    nth: u64,
    values: &[String],
    ending: [String; 2],
    table: &Table,
) -> Table {
    let known: HashSet<_> = plan.statistics.iter().collect();
    let own: Vec<_> = table.names.iter().filter(|name| !known.contains(name)).cloned().collect();
    let statistics = table.select(&[&plan.statistics[..], &own].concat(), 0);
    let row = |(count, entries): (usize, Vec<Entry>)| {
        let ending = if count == table.len() { ending.clone() } else { Default::default() };
        let settings = values.iter().cloned().chain(ending).map(Entry::Text);
        [Entry::Whole(nth + 1)].into_iter().chain(settings).chain(entries).collect()
    };
    Table { names: [header(plan), own].concat(), rows: (1..).zip(statistics).map(row).collect() }
}

/// The column `stopped`: why a run ended early, or why it has no cells.
fn stop_reason(run: &Run, RunSummary { stopped, statistics: last, .. }: &RunSummary) -> String {
    match (stopped, last.population, last.totals.inoculated) {
        (Some(stop), ..) => stop.to_string(),
        (None, 0, 0) if run.world().scenario().expects_cells() => "empty".to_owned(),
        (None, 0, 1..) => Stop::Extinction.to_string(),
        (None, ..) => String::new(),
    }
}
