package dev.jointly.bench;

import dev.jointly.Jointly;
import dev.jointly.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times Jointly beside its peers and the machine's limit, and prints a table of the gaps. */
@Command(name = "bench/run compare", mixinStandardHelpOptions = true)
public final class Compare implements Runnable {
  private enum Suite {
    DENSE,
    LATTICES,
    POTTS,
    GRAPHS,
    UAI,
    COMMANDS,
    SCALING,
    INTEGRALS,
    IMPORT,
    TABLES,
    SAMPLING,
    GRADIENTS,
    FITS,
    BAYES,
    AUTO,
    GPU
  }

  @Parameters(description = "Any of: ${COMPLETION-CANDIDATES}. The default is all up to BAYES.")
  private List<Suite> suites = new ArrayList<>();

  @Option(names = "--threads", description = "For Jointly and the peers alike.")
  private int threads = Runtime.getRuntime().availableProcessors();

  @Option(names = "--python", description = "An interpreter with peers/environment.yml's packages.")
  private String python = "python3";

  @Option(names = "--cmdstan", description = "CmdStan's folder. Without it, BAYES is left out.")
  private @Nullable Path cmdstan;

  @Option(names = "--uai", description = "A folder of UAI files.")
  private @Nullable Path uai;

  @Option(names = "--data", description = "A folder with cattle.csv and probit-large.csv.")
  private @Nullable Path data;

  @Option(names = "--seed", description = "For the models. The default is a fresh one.")
  private long seed = new Random().nextInt(1_000_000);

  @Option(names = "--only", description = "Time only the rows whose names match this pattern.")
  private Pattern only = Pattern.compile("");

  @Option(names = "--long", description = "Include the rows that take half a minute or more.")
  private boolean thorough;

  @Option(names = "--warm-only", description = "Time no whole processes.")
  private boolean warmOnly;

  @Option(names = "--small", description = "Toy sizes for GPU and AUTO, to try the tables out.")
  private boolean small;

  private Compare() {}

  /** Runs the suites named in the arguments. */
  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Compare()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public void run() {
    Settings settings = Settings.defaults().withThreads(threads);
    Path scripts = Path.of(System.getProperty("jointly.peers", "bench/peers")).toAbsolutePath();
    Path root = scripts.resolve("../..").normalize();
    List<Workload> files = uai == null ? List.of() : Workload.files(uai);
    List<String> launcher = warmOnly ? List.of() : List.of(root.resolve("jointly").toString());
    Gaps gaps = new Gaps(launcher, List.of("--threads=" + threads), only);
    System.out.println("Java " + Runtime.version() + ", threads: " + threads + ", seed: " + seed);
    try (Jointly jointly = Jointly.open(settings);
        Peer peer = new Peer(python, scripts, threads)) {
      Bench bench = new Bench(jointly, peer, gaps, seed, thorough);
      if (!suites.contains(Suite.GPU)) {
        System.out.println(peer.about(false));
        // The launcher may have to build first.
        launcher.forEach(command -> Timing.process(List.of(command, "--version"), 0));
      }
      for (Suite suite : suites.isEmpty() ? EnumSet.range(Suite.DENSE, Suite.BAYES) : suites) {
        switch (suite) {
          case DENSE -> Sums.dense(bench);
          case LATTICES -> Sums.lattices(bench);
          case POTTS -> PottsLattices.suite(bench);
          case GRAPHS -> Graphs.seeded(bench);
          case UAI -> Graphs.files(bench, files);
          case COMMANDS -> Commands.suite(bench, root.resolve("examples"), python);
          case SCALING -> Scaling.suite(bench);
          case INTEGRALS -> Integrals.suite(bench);
          case IMPORT -> Imports.suite(bench);
          case TABLES -> TableChecks.suite(bench);
          case SAMPLING -> Sampling.suite(bench);
          case GRADIENTS -> Gradients.suite(bench);
          case FITS -> {
            Fits.suite(bench);
            FamilyFits.suite(bench);
          }
          case BAYES -> bayes(settings);
          case AUTO -> Choices.table(settings, files, small);
          case GPU -> Cards.table(settings, peer, small);
        }
      }
    } finally {
      gaps.print();
    }
  }

  private void bayes(Settings settings) {
    if (cmdstan != null) {
      Posteriors.table(settings, cmdstan, data);
      ProbitPosteriors.table(settings, cmdstan, data);
    }
  }
}
