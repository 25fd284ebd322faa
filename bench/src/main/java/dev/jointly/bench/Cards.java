package dev.jointly.bench;

import static dev.jointly.internal.engine.schedule.Amounts.count;
import static dev.jointly.internal.engine.schedule.Amounts.time;

import dev.jointly.Jointly;
import dev.jointly.Settings;
import dev.jointly.internal.engine.plan.Work;
import dev.jointly.internal.engine.schedule.Scheduler;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * The table of the CUDA backend beside PyTorch. Its title names the card that each ran on; the aims
 * are for an H100.
 */
final class Cards {
  private static final int DRAWS = 10_000;

  private Cards() {}

  static void table(Settings settings, Peer peer, boolean small) {
    try (Scheduler scheduler = new Scheduler("cuda", 1, false)) {
      Report.table(
          scheduler.choose(Work.NONE).backend().description() + ", beside " + peer.about(true),
          "Work",
          "Jointly",
          "Rate",
          "PyTorch",
          "Speed-up",
          "Aim");
    }
    try (Jointly jointly = Jointly.open(settings.withBackend("cuda"))) {
      for (int nodes : small ? new int[] {19} : new int[] {36, 40, 44}) {
        row(
            jointly,
            peer,
            Workload.dense(nodes),
            Math.scalb(1.0, nodes),
            " G states/s",
            nodes == 44 ? "48,000 G states/s" : "");
      }
      int cols = small ? 10 : 100;
      for (int rows : small ? new int[] {12} : new int[] {24, 28}) {
        double updates = Math.scalb((double) rows * cols, rows);
        row(
            jointly,
            peer,
            Workload.lattice(rows, cols),
            updates,
            " G updates/s",
            rows == 28 ? "15×" : "");
      }
      int rows = small ? 7 : 14;
      double updates = Math.scalb(40.0 * rows, 2 * rows);
      row(
          jointly,
          peer,
          PottsLattices.workload(rows, 40, 0),
          updates,
          " G updates/s",
          small ? "" : "2×");
      draws(jointly, peer, Workload.dense(small ? 19 : 40), small ? "" : "1 s");
    }
  }

  private static void row(
      Jointly jointly, Peer peer, Workload workload, double work, String unit, String aim) {
    JsonNode prepared = prepare(jointly, peer, workload, Map.of());
    double own = Timing.fastest(() -> jointly.joint(workload.model().get()).logZ(), 2);
    report(workload.name(), own, count(work / own / 1e9) + unit, peer, prepared, aim);
  }

  private static void draws(Jointly jointly, Peer peer, Workload workload, String aim) {
    JsonNode prepared = prepare(jointly, peer, workload, Map.of("op", "draws", "count", DRAWS));
    double own = Timing.fastest(() -> jointly.joint(workload.model().get()).sample(DRAWS, 1), 2);
    String name = workload.name() + ", " + count(DRAWS) + " draws";
    report(name, own, count(DRAWS / own) + " draws/s", peer, prepared, aim);
  }

  private static JsonNode prepare(
      Jointly jointly, Peer peer, Workload workload, Map<String, Object> changes) {
    Map<String, Object> request = new HashMap<>(workload.request());
    request.put("torch", true);
    request.putAll(changes);
    JsonNode prepared = peer.ask(request);
    Peer.requireAgreement(
        workload.name(), prepared, jointly.joint(workload.model().get()).logZ().value());
    return prepared;
  }

  private static void report(
      String name, double own, String rate, Peer peer, JsonNode prepared, String aim) {
    double other = prepared.has("error") ? Double.NaN : peer.fastest(1);
    Report.row(
        name,
        time(own),
        rate,
        Double.isNaN(other) ? prepared.path("error").asString() : time(other),
        Double.isNaN(other) ? "" : Report.ratio(other / own),
        aim);
  }
}
