package dev.jointly.bench;

import dev.jointly.Data;
import dev.jointly.Gibbs;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.Regressions;
import dev.jointly.Repairer;
import dev.jointly.Sites;
import dev.jointly.internal.model.Memo;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The suite of every command on a small example, beside the time that Python takes to start. */
final class Commands {
  private final Bench bench;
  private final List<String> python;

  private Commands(Bench bench, String python) {
    this.bench = bench;
    this.python = List.of(python, "-c", "import numpy, scipy.special, yaml");
  }

  static void suite(Bench bench, Path examples, String python) {
    new Commands(bench, python).rows(examples);
    coldStart(bench, Workload.dense(32, Workload.WEAK, bench.seed()));
    coldStart(bench, Workload.lattice(20, 100));
    coldStart(bench, Workload.perSite(16, 151, Workload.WEAK, bench.seed()));
    coldStart(bench, Workload.perSite(20, 100, Workload.WEAK, bench.seed()));
  }

  /** A whole process beside the warm call, and beside the faster of the named backends. */
  private static void coldStart(Bench bench, Workload workload) {
    Runnable call = () -> bench.joint(workload).logZ();
    Memo<Double> named =
        new Memo<>(() ->
            Math.min(
                bench.gaps().process(workload.command("logz", "--backend=scalar")),
                bench.gaps().process(workload.command("logz", "--backend=simd"))));
    bench
        .gaps()
        .add(
            new Job("cold " + workload.name(), call)
                .command(workload.command("logz"))
                .wholeProcess()
                .within(1, "the warm call + 0.7 s", () -> Timing.fastest(call, 0.1) + 0.7)
                .within(1.15, "the best named backend", named::get));
  }

  private void rows(Path examples) {
    Jointly jointly = bench.jointly();
    Path network = examples.resolve("network.yaml");
    Path conflict = examples.resolve("conflict.yaml");
    Path wells = examples.resolve("wells.yaml");
    Path csv = Workload.temporary(".csv", "");
    Path yaml = Workload.temporary(".yaml", "");
    Path points = Workload.temporary(".csv", "");
    jointly.joint(Model.read(network)).sample(100, 1).write(points);
    row("check", () -> jointly.check(Model.read(network)), "check", network);
    row("logz", () -> jointly.joint(Model.read(network)).logZ(), "logz", network);
    row("marginals", () -> jointly.joint(Model.read(network)).marginals(), "marginals", network);
    row(
        "marginals by quadrature",
        () -> jointly.joint(Model.read(wells)).marginals(),
        "marginals",
        wells);
    row("plan", () -> jointly.joint(Model.read(network)).plan(), "plan", network);
    row(
        "density",
        () -> jointly.joint(Model.read(network)).logDensity(points),
        "density",
        network,
        "--at",
        points);
    row(
        "grid",
        () -> jointly.joint(Model.read(network)).grid(List.of("north", "east")).write(csv),
        "grid",
        network,
        "--over=north,east",
        "-o",
        csv);
    row(
        "sample",
        () -> jointly.joint(Model.read(network)).sample(1000, 1).write(csv),
        "sample",
        network,
        "-n=1000",
        "--seed=1",
        "-o",
        csv);
    row(
        "repair",
        () ->
            Repairer.write(Repairer.ordered(Model.read(conflict), List.of("mood"), Map.of()), yaml),
        "repair",
        conflict,
        "--order=mood",
        "-o",
        yaml);
    row(
        "gibbs",
        () ->
            Gibbs.write(
                Gibbs.settle(Model.read(conflict), List.of("sleep", "worry", "mood"), Map.of()),
                csv),
        "gibbs",
        conflict,
        "--order=sleep,worry,mood",
        "-o",
        csv);
    Path table = examples.resolve("regressions.csv");
    row("import", () -> Regressions.read(table).write(yaml), "import", table, "-o", yaml);
    Path items = examples.resolve("items.csv");
    Path family = examples.resolve("items-family.yaml");
    Path plots = examples.resolve("plots.csv");
    row("fit network", () -> jointly.fitNetwork(Data.read(items)), "fit", "network", items);
    row(
        "fit joint",
        () -> jointly.fitJoint(Model.read(family), Data.read(items)),
        "fit",
        "joint",
        family,
        items);
    row("fit lattice", () -> jointly.fitLattice(Sites.read(plots)), "fit", "lattice", plots);
  }

  private void row(String name, Runnable call, Object... command) {
    bench
        .gaps()
        .add(
            new Job("small " + name, call)
                .command(command)
                .wholeProcess()
                .within(1, "Python's imports", () -> Timing.process(python, Gaps.TURN_SECONDS)));
  }
}
