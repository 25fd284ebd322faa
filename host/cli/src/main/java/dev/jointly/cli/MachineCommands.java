package dev.jointly.cli;

import dev.jointly.BackendReport;
import dev.jointly.Jointly;
import dev.jointly.Verification;
import dev.jointly.error.NoAnswerException;
import dev.jointly.internal.engine.schedule.Amounts;
import dev.jointly.schedule.Cluster;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Answers the commands that are about this machine, and take no model. */
final class MachineCommands {
  private MachineCommands() {}

  static Reply backends(Jointly jointly) {
    List<BackendReport> backends = new ArrayList<>(jointly.backends());
    backends.add(new Spark(System.getenv(), jointly.settings().threads()).report());
    return new Reply(
        Status.DONE,
        out -> backends.forEach(backend -> print(backend, out)),
        json -> json.putObjects("backends", backends, backend -> fields(backend, json)));
  }

  static Reply verify(Jointly jointly) {
    if (jointly.settings().backend().equals(Cluster.BACKEND)) {
      throw new NoAnswerException(
          "the spark backend cannot run verify, since it has no kernels of its own; run verify"
              + " without it on the executors' machines");
    }
    Verification result = jointly.verify();
    return new Reply(
        result.passed() ? Status.DONE : Status.NO_ANSWER,
        out -> print(result, out),
        json ->
            json.put("passed", result.passed())
                .putObjects("checks", result.checks(), check -> fields(check, json))
                .put("skipped", result.skipped()));
  }

  private static void print(BackendReport backend, PrintWriter out) {
    out.println(
        backend.name() + (backend.usable() ? ": " : " cannot run: ") + backend.description());
    backend
        .rates()
        .forEach((kernel, rate) ->
            out.printf("  %-12s%8s G/s%n", kernel.label(), Amounts.count(rate / 1e9)));
  }

  private static void fields(BackendReport backend, Json json) {
    json.put("name", backend.name())
        .put("usable", backend.usable())
        .put(backend.usable() ? "description" : "reason", backend.description())
        .put("rates", backend.rates());
  }

  private static void print(Verification result, PrintWriter out) {
    for (Verification.Check check : result.checks()) {
      out.printf(
          Locale.ROOT,
          "%-8s%-13s%d cases, largest gap %.1e  %s%n",
          check.backend(),
          check.kernel(),
          check.cases(),
          check.worst().worstGap(),
          check.passed() ? "ok" : "FAILED at " + check.worst().worstCase());
    }
    result.skipped().forEach((name, why) -> out.println(name + " was skipped: " + why));
    out.println(
        result.passed()
            ? "Every usable backend agrees with the scalar reference."
            : "A backend is wrong on this machine; use --backend scalar, and please report this.");
  }

  private static void fields(Verification.Check check, Json json) {
    json.put("backend", check.backend())
        .put("kernel", check.kernel())
        .put("passed", check.passed())
        .put("cases", check.cases())
        .put("worst_gap", check.worst().worstGap())
        .put("worst_case", check.worst().worstCase());
  }
}
