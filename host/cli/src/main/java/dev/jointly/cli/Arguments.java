package dev.jointly.cli;

import dev.jointly.Estimation;
import dev.jointly.Joint;
import dev.jointly.JointOptions;
import dev.jointly.Jointly;
import dev.jointly.Model;
import dev.jointly.ProgressListener;
import dev.jointly.Settings;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.oddsratio.Compatibility;
import dev.jointly.variable.Levels;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.ParseResult;

/** A command's parsed words, as the library's values. */
final class Arguments {
  private final ParseResult parsed;
  private final ProgressListener progress;

  Arguments(ParseResult parsed, ProgressListener progress) {
    this.parsed = parsed;
    this.progress = progress;
  }

  boolean has(Option option) {
    return parsed.hasMatchedOption(option.flag());
  }

  void refuseTogether(Option one, Option other) {
    if (has(one) && has(other)) {
      throw new BadInputException(one.flag() + " cannot be combined with " + other.flag());
    }
  }

  Path path(Option option) {
    return Path.of(text(option));
  }

  List<String> names(Option option) {
    return has(option)
        ? Arrays.stream(text(option).split(",", -1)).map(String::strip).toList()
        : List.of();
  }

  Settings settings(Map<String, String> environment) {
    Map<String, String> flags = new LinkedHashMap<>();
    for (String key : Settings.KEYS) {
      if (parsed.hasMatchedOption("--" + key)) {
        flags.put(key, parsed.matchedOptionValue("--" + key, ""));
      }
    }
    Optional<Path> config =
        has(Option.CONFIG) ? Optional.of(path(Option.CONFIG)) : Optional.empty();
    return Settings.layered(config, environment, flags).withOneOff(true);
  }

  /** The file that the command is about. */
  Path file() {
    return Path.of(parsed.matchedPositionalValue(0, ""));
  }

  /** The pairs name=value of a flag. */
  Map<String, String> pairs(Option option) {
    return Given.parse(text(option));
  }

  ProgressListener progress() {
    return progress;
  }

  Model model() {
    Path file = file();
    return has(Option.EVIDENCE) ? Model.readUai(file, path(Option.EVIDENCE)) : Model.read(file);
  }

  double tolerance() {
    return has(Option.TOLERANCE) ? number(Option.TOLERANCE) : Compatibility.DEFAULT_TOLERANCE;
  }

  Joint joint(Jointly jointly) {
    JointOptions options = jointOptions();
    return estimatedIfAsked(jointly.joint(model(), options), jointly).withProgress(progress);
  }

  /** With --estimate, --accuracy is the standard error to reach. */
  Joint estimatedIfAsked(Joint joint, Jointly jointly) {
    if (!has(Option.ESTIMATE)) {
      return joint;
    }
    Estimation estimation = Estimation.of(seed(), jointly.settings());
    return joint.estimated(
        has(Option.ACCURACY) ? estimation.withError(number(Option.ACCURACY)) : estimation);
  }

  /** The seed that was given, or else 1, so that a run can always be repeated. */
  long seed() {
    try {
      return has(Option.SEED) ? Long.parseLong(text(Option.SEED)) : 1;
    } catch (NumberFormatException e) {
      throw new BadInputException(
          "--seed takes a whole number of up to 18 digits, not " + Words.quote(text(Option.SEED)));
    }
  }

  JointOptions jointOptions() {
    JointOptions options =
        JointOptions.defaults()
            .withOrder(names(Option.ORDER))
            .withGiven(pairs(Option.GIVEN))
            .withTolerance(tolerance())
            .withAssumeCompatible(has(Option.ASSUME_COMPATIBLE))
            .withAssumeProper(has(Option.ASSUME_PROPER));
    if (has(Option.ACCURACY)) {
      options = options.withAccuracy(number(Option.ACCURACY));
    }
    return options;
  }

  int points() {
    return has(Option.POINTS)
        ? Numbers.whole(text(Option.POINTS), "--points", 1, Levels.MAX_COUNT)
        : Joint.USUAL_POINTS;
  }

  double number(Option option) {
    try {
      return Numbers.parse(text(option));
    } catch (BadInputException e) {
      throw new BadInputException(option.flag() + ": " + e.getMessage());
    }
  }

  /** The flag's value, with commas between the values of a repeated flag; empty if it is absent. */
  String text(Option option) {
    return has(option) ? String.join(",", parsed.matchedOption(option.flag()).stringValues()) : "";
  }
}
