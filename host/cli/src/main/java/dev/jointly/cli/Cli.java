package dev.jointly.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.jointly.Checkpoint;
import dev.jointly.Jointly;
import dev.jointly.ProgressListener;
import dev.jointly.Settings;
import dev.jointly.error.BadInputException;
import dev.jointly.error.NoAnswerException;
import dev.jointly.error.NoJointException;
import dev.jointly.internal.engine.schedule.ExecutionContext;
import dev.jointly.internal.text.Words;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Runs a command line, and turns each failure into one message and a status. */
final class Cli {
  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;
  private final boolean terminal;
  private volatile Optional<Path> checkpoint = Optional.empty();

  /** Writes UTF-8 to the streams, and a progress bar to {@code err} if that is a terminal. */
  Cli(OutputStream out, OutputStream err, Map<String, String> environment, boolean terminal) {
    this.out = new PrintWriter(out, false, UTF_8);
    this.err = new PrintWriter(err, true, UTF_8);
    this.environment = environment;
    this.terminal = terminal;
  }

  /** The file in which the command that is running saves its work. Any thread may ask. */
  Optional<Path> checkpoint() {
    return checkpoint;
  }

  Status run(String... words) {
    try {
      Status status = dispatch(words);
      return out.checkError()
          ? fail(Status.NO_ANSWER, "the answer could not be written to standard output")
          : status;
    } catch (ParameterException e) {
      return fail(Status.BAD_INPUT, usageMessage(e));
    } catch (BadInputException e) {
      return fail(Status.BAD_INPUT, RemedyFlags.message(e));
    } catch (InvalidPathException e) {
      return fail(Status.BAD_INPUT, String.valueOf(e.getMessage()));
    } catch (NoJointException e) {
      return fail(Status.NO_JOINT, RemedyFlags.message(e));
    } catch (NoAnswerException e) {
      return fail(Status.NO_ANSWER, RemedyFlags.message(e));
    } catch (OutOfMemoryError e) {
      return fail(
          Status.NO_ANSWER,
          "out of memory; give Java a larger heap, as in JOINTLY_JAVA_OPTS=-Xmx16g, or lower"
              + " --max-memory");
    } catch (RuntimeException | Error e) {
      // Left to the JVM this would exit with 1, which says that no joint exists.
      Status status = fail(Status.NO_ANSWER, "internal error; please report it with these lines");
      e.printStackTrace(err);
      return status;
    }
  }

  /** Only the command that is named gets a parser, since building each takes time. */
  private Status dispatch(String[] words) {
    List<String> known = Arrays.stream(Command.values()).map(Command::word).toList();
    if (words.length == 0 || words[0].startsWith("-")) {
      return overview(words, "a command must come first", known);
    }
    List<String> kinds = known.stream().filter(word -> word.startsWith(words[0] + " ")).toList();
    int length = kinds.isEmpty() ? 1 : 2;
    if (length == 2 && (words.length == 1 || words[1].startsWith("-"))) {
      return overview(words, words[0] + " needs a kind", kinds);
    }
    String name = String.join(" ", Arrays.copyOf(words, length));
    if (!known.contains(name)) {
      throw Words.unknown("command", name, kinds.isEmpty() ? known : kinds);
    }
    Command command = Command.valueOf(name.toUpperCase(Locale.ROOT).replaceAll("[ -]", "_"));
    CommandLine parser = new CommandLine(command.spec());
    ParseResult parsed = parser.parseArgs(Arrays.copyOfRange(words, length, words.length));
    return helped(parser, parsed) ? Status.DONE : answer(command, parsed);
  }

  private Status overview(String[] words, String lack, List<String> choices) {
    CommandLine overview = new CommandLine(Command.overview()).setUnmatchedArgumentsAllowed(true);
    if (helped(overview, overview.parseArgs(words))) {
      return Status.DONE;
    }
    throw new BadInputException(lack + "; the choices are " + Words.list(choices) + "; see --help");
  }

  private boolean helped(CommandLine parser, ParseResult parsed) {
    if (parsed.isUsageHelpRequested()) {
      parser.usage(out, Help.Ansi.OFF);
    } else if (parsed.isVersionHelpRequested()) {
      String version = Cli.class.getPackage().getImplementationVersion();
      out.println("jointly " + Objects.requireNonNullElse(version, "(unpackaged)"));
    }
    return parsed.isUsageHelpRequested() || parsed.isVersionHelpRequested();
  }

  private Status answer(Command command, ParseResult parsed) {
    ProgressBar bar = new ProgressBar(err, System::nanoTime);
    Arguments arguments = new Arguments(parsed, terminal ? bar : ProgressListener.NONE);
    List<String> files =
        parsed.matchedPositionals().stream().<String>map(file -> file.getValue()).toList();
    Map<String, Path> inputs = new LinkedHashMap<>();
    for (PositionalParamSpec file : parsed.matchedPositionals()) {
      String noun = file.paramLabel().replace(".csv", "").toLowerCase(Locale.ROOT);
      inputs.put("the " + noun, Path.of(file.<String>getValue()));
    }
    return Outputs.guarded(arguments, inputs, () -> answer(command, arguments, files, bar));
  }

  private Status answer(Command command, Arguments arguments, List<String> files, ProgressBar bar) {
    Settings settings = arguments.settings(environment);
    if (arguments.has(Option.CHECKPOINT)) {
      settings = settings.withCheckpoint(Checkpoints.of(command, arguments, files));
    }
    checkpoint = settings.checkpoint().map(Checkpoint::file);
    Reply reply;
    try (bar;
        Jointly jointly = Jointly.open(settings, new Spark(environment, settings.threads()))) {
      // Reading a model scans its mapped tables, and has no other way to know the backend.
      reply =
          ExecutionContext.sequential(settings.backend(), settings.oneOff())
              .call(() -> command.run(arguments, jointly, files));
    }
    if (checkpoint.isPresent() && !Files.exists(checkpoint.get())) {
      err.println("jointly: this needed no sum, so there is no checkpoint");
    }
    if (arguments.has(Option.JSON)) {
      Json.write(out, reply.json());
    } else {
      reply.text().accept(out);
    }
    out.flush();
    return reply.failure().map(reason -> fail(reply.status(), reason)).orElse(reply.status());
  }

  private static String usageMessage(ParameterException failure) {
    CommandLine parser = failure.getCommandLine();
    if (failure instanceof UnmatchedArgumentException unmatched) {
      String word = unmatched.getUnmatched().getFirst();
      if (word.startsWith("--")) {
        List<String> flags =
            parser.getCommandSpec().options().stream().map(flag -> flag.longestName()).toList();
        return String.valueOf(Words.unknown("flag", word.split("=", 2)[0], flags).getMessage());
      }
      return Words.quote(word) + " was not expected; see " + parser.getCommandName() + " --help";
    }
    return failure.getMessage() + "; see " + parser.getCommandName() + " --help";
  }

  private Status fail(Status status, String message) {
    err.println("jointly: " + message);
    return status;
  }
}
