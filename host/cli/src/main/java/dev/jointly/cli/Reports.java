package dev.jointly.cli;

import dev.jointly.Joint;
import dev.jointly.Jointly;
import dev.jointly.Marginals;
import dev.jointly.Model;
import dev.jointly.Settings;
import dev.jointly.error.JointlyException;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.repair.Repair;
import dev.jointly.report.Report;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Answers {@code --report}. Without that flag nothing is written, and no page class is loaded. */
final class Reports {
  /** A repair needs no sum, so its page may not ask for a long one. */
  private static final Duration QUICK = Duration.ofSeconds(5);

  private Reports() {}

  static void check(Arguments arguments, Compatibility result) {
    if (arguments.has(Option.REPORT)) {
      start("Check", arguments).check(result).write(arguments.path(Option.REPORT));
    }
  }

  static void marginals(Arguments arguments, Joint joint, Marginals marginals) {
    if (arguments.has(Option.REPORT)) {
      start("Marginals", arguments)
          .margins(joint, marginals, RemedyFlags::flag)
          .write(arguments.path(Option.REPORT));
    }
  }

  /** Call it once the repaired model has been written. */
  static void repair(Arguments arguments, Repair repair, Settings settings) {
    if (!arguments.has(Option.REPORT)) {
      return;
    }
    Report report = start("Repair", arguments).repair(repair);
    Path repaired = arguments.path(Option.OUTPUT);
    try (Jointly quick =
        Jointly.open(
            settings.maxTime().compareTo(QUICK) < 0 ? settings : settings.withMaxTime(QUICK))) {
      Joint joint = quick.joint(Model.read(repaired)).withProgress(arguments.progress());
      report = report.margins(joint, joint.marginals(), RemedyFlags::flag);
    } catch (JointlyException e) {
      report =
          report.note(
              "The repaired model's margins are left out (%s). Ask for them with: jointly marginals %s"
                  .formatted(RemedyFlags.message(e), repaired.getFileName()));
    }
    report.write(arguments.path(Option.REPORT));
  }

  /** A page is read apart from its command, so it names the flags that change the answer. */
  private static Report start(String what, Arguments arguments) {
    Report report = Report.of(what + " of " + arguments.file().getFileName());
    List<String> flags =
        Stream.concat(Option.JOINT.stream(), Stream.of(Option.NEAREST, Option.BASE, Option.DATA))
            .filter(arguments::has)
            .map(option -> written(option, arguments))
            .toList();
    return flags.isEmpty() ? report : report.note("With " + String.join(" ", flags));
  }

  private static String written(Option option, Arguments arguments) {
    return option.spec().type() == boolean.class
        ? option.flag()
        : option.flag() + " " + String.join(",", arguments.names(option));
  }
}
