package dev.jointly.cli;

import dev.jointly.Checkpoint;
import dev.jointly.error.BadInputException;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What {@code --checkpoint} means for each command. */
final class Checkpoints {
  /** The commands whose time goes into exact sums. */
  private static final List<Command> SUMMING =
      List.of(
          Command.LOGZ,
          Command.MARGINALS,
          Command.DENSITY,
          Command.GRID,
          Command.FIT_NETWORK,
          Command.FIT_LATTICE,
          Command.FIT_JOINT);

  private static final List<Option> OUTPUTS = List.of(Option.OUTPUT, Option.REPORT);

  /** Files are known by what they hold, so that they can move. */
  private static final List<Option> INPUTS =
      List.of(Option.PARAMETERS, Option.EVIDENCE, Option.GRAPH, Option.MASK);

  private Checkpoints() {}

  /** The checkpoint that was asked for; it is refused where it would save nothing. */
  static Checkpoint of(Command command, Arguments arguments, List<String> files) {
    Path file = arguments.path(Option.CHECKPOINT);
    if (!SUMMING.contains(command)) {
      throw useless(command.word());
    }
    if (arguments.has(Option.ESTIMATE)) {
      throw useless(Option.ESTIMATE.flag());
    }
    if (arguments.text(Option.METHOD).equals("pseudo")) {
      throw useless("--method pseudo");
    }
    Stream<Path> flagged = INPUTS.stream().filter(arguments::has).map(arguments::path);
    List<Path> inputs = Stream.concat(files.stream().map(Path::of), flagged).toList();
    return new Checkpoint(file, question(command, arguments), inputs);
  }

  private static BadInputException useless(String what) {
    return new BadInputException(
        "--checkpoint saves exact sums, so it cannot resume %s; it serves %s"
            .formatted(what, Words.list(SUMMING.stream().map(Command::word).toList())));
  }

  /**
   * Stored checkpoints hold this text, so a flag that was given must always be spelled the same.
   */
  private static String question(Command command, Arguments arguments) {
    Map<String, String> flags = new TreeMap<>();
    for (Option option : Option.values()) {
      if (arguments.has(option)) {
        flags.put(option.flag(), option.spec().arity().max() == 0 ? "" : arguments.text(option));
      }
    }
    Stream.of(Option.COMMON, OUTPUTS, INPUTS, List.of(Option.AT))
        .flatMap(List::stream)
        .forEach(option -> flags.remove(option.flag()));
    StringJoiner words = new StringJoiner(" ").add(command.word());
    flags.forEach((flag, value) -> words.add((flag + " " + value).strip()));
    return words.toString();
  }
}
