package dev.jointly.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** A program of {@code peers/stan}, compiled by CmdStan with its fastest settings. */
final class Stan {
  private static final JsonMapper JSON = new JsonMapper();

  /** The last flag keeps CmdStan's main object for these settings apart from its usual one. */
  private static final List<String> FLAGS =
      List.of(
          "STANCFLAGS=--O1",
          "CXXFLAGS_OPTIM=-march=native -DNDEBUG",
          "STAN_NO_RANGE_CHECKS=true",
          "STAN_FLAGS=_native");

  /** Runs its arguments, and ends its output with their user and system seconds. */
  private static final String TIMED = "LC_ALL=C; TIMEFORMAT='%3U %3S'; time \"$@\"";

  /**
   * What each chain is given.
   *
   * @param start values of the parameters
   * @param arguments CmdStan's for {@code sample}, such as {@code num_warmup=150 adapt delta=0.8}
   */
  record Job(Map<String, ?> data, Map<String, ?> start, String arguments) {}

  private final Path executable;

  private Stan(Path executable) {
    this.executable = executable;
  }

  /**
   * Compiles a program, unless the cache has it from the same text.
   *
   * @param cmdstan CmdStan's own folder, or a conda environment that holds it
   */
  static Stan compile(Path cmdstan, String name) {
    Path given = cmdstan.toAbsolutePath();
    Path home = Files.exists(given.resolve("makefile")) ? given : given.resolve("bin/cmdstan");
    Path source =
        Path.of(System.getProperty("jointly.peers", "bench/peers"), "stan", name + ".stan");
    try {
      String text = Files.readString(source);
      String base = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
      Path cache =
          base.isEmpty() ? Path.of(System.getProperty("user.home"), ".cache") : Path.of(base);
      Path folder = cache.resolve("jointly/stan/%08x".formatted(Objects.hash(text, FLAGS, home)));
      Path executable = folder.resolve(name + ".bin");
      if (!Files.exists(executable)) {
        Files.writeString(Files.createDirectories(folder).resolve(name + ".stan"), text);
        run(make(home, folder.resolve(name)), folder.resolve("log"));
        Files.move(folder.resolve(name), executable, StandardCopyOption.ATOMIC_MOVE);
      }
      return new Stan(executable);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A conda environment brings its own make and compiler, and need not be active. */
  private static ProcessBuilder make(Path home, Path goal) throws IOException {
    Path tools = home.resolve("..").normalize();
    List<String> command = new ArrayList<>(List.of("make", "-C", home.toString(), goal.toString()));
    command.addAll(FLAGS);
    try (Stream<Path> files = Files.list(tools)) {
      files
          .filter(file -> file.toString().endsWith("-conda-linux-gnu-g++"))
          .findAny()
          .ifPresent(compiler -> {
            command.set(0, tools.resolve("make").toString());
            command.add("CXX=" + compiler);
          });
    }
    return new ProcessBuilder(command);
  }

  /** Runs the chains one after another, and counts the processor time of the whole processes. */
  Sample sample(Job job, int chains, int draws) {
    try {
      Path folder = Files.createTempDirectory("jointly-stan");
      try {
        JSON.writeValue(folder.resolve("data.json"), job.data);
        JSON.writeValue(folder.resolve("start.json"), job.start);
        List<Sample> each = new ArrayList<>();
        for (int chain = 1; chain <= chains; chain++) {
          each.add(chain(job, folder, chain, draws));
        }
        return new Sample(
            each.getFirst().names(),
            each.stream().map(one -> one.draws()[0]).toArray(double[][][]::new),
            each.stream().mapToDouble(Sample::seconds).sum());
      } finally {
        try (Stream<Path> files = Files.walk(folder)) {
          for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(file);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Sample chain(Job job, Path folder, int chain, int draws) throws IOException {
    String arguments =
        ("sample num_samples=%s %s id=%s data file=data.json init=start.json random seed=1"
                + " output file=draws.csv refresh=0")
            .formatted(draws, job.arguments, chain);
    List<String> command =
        new ArrayList<>(List.of("bash", "-c", TIMED, "bash", executable.toString()));
    command.addAll(List.of(arguments.split(" +", -1)));
    List<String> log =
        run(new ProcessBuilder(command).directory(folder.toFile()), folder.resolve("log"));
    List<String[]> rows =
        Files.readAllLines(folder.resolve("draws.csv")).stream()
            .filter(line -> !line.startsWith("#"))
            .map(line -> line.split(",", -1))
            .toList();
    String[] header = rows.getFirst();
    int[] kept = IntStream.range(0, header.length).filter(c -> !header[c].endsWith("__")).toArray();
    double[][] values =
        rows.stream()
            .skip(1)
            .map(row -> IntStream.of(kept).mapToDouble(c -> Double.parseDouble(row[c])).toArray())
            .toArray(double[][]::new);
    return new Sample(
        IntStream.of(kept).mapToObj(c -> header[c]).toList(),
        new double[][][] {values},
        Arrays.stream(log.getLast().split(" ", -1)).mapToDouble(Double::parseDouble).sum());
  }

  private static List<String> run(ProcessBuilder command, Path log) throws IOException {
    int status =
        command
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start()
            .onExit()
            .join()
            .exitValue();
    List<String> lines = Files.readAllLines(log);
    if (status != 0) {
      throw new IllegalStateException("CmdStan failed:\n" + String.join("\n", lines));
    }
    return lines;
  }
}
