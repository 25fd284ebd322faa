package dev.jointly.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs typical commands, so that the JVM can cache the classes that they load and link. */
final class Training {
  private static final List<String> MODELS =
      List.of(
          "commute.yaml",
          "conflict.yaml",
          "network.yaml",
          "field.yaml",
          "alarm.uai",
          "wells.yaml",
          "conflict-square.yaml");

  private Training() {}

  static void run(Path examples) {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Cli cli = new Cli(nowhere, nowhere, Map.of(), true);
    cli.run("--help");
    for (String command : List.of("check", "logz", "marginals", "plan")) {
      for (String model : MODELS) {
        String file = examples.resolve(model).toString();
        Stream.of("--json", "--max-time=1h").forEach(flag -> cli.run(command, file, flag));
      }
    }
    cli.run("logz", examples.resolve("network.yaml").toString(), "--gradient", "--json");
    cli.run("marginals", examples.resolve("network.yaml").toString(), "--pairs");
    cli.run(
        "density",
        examples.resolve("commute.yaml").toString(),
        "--at=" + examples.resolve("commute-gaps.csv"));
    cli.run("logz", examples.resolve("symptoms.yaml").toString(), "--given=age=40");
    cli.run("marginals", examples.resolve("conflict-square.yaml").toString(), "--order=heat");
    String growth = examples.resolve("growth.csv").toString();
    String clinic = examples.resolve("clinic.csv").toString();
    for (String flag : List.of("--json", "--method=ml")) {
      cli.run(
          "fit",
          "antedependence",
          growth,
          "--id=plant",
          "--time=week",
          "--response=height",
          "--degrees=2,1,2",
          flag);
      cli.run("fit", "latent-probit", clinic, "--binary=referred", "--continuous=pressure", flag);
    }
    cli.run(
        "logz",
        examples.resolve("field.yaml").toString(),
        "--parameters=" + examples.resolve("field-parameters.csv"));
    cli.run(
        "fit",
        "joint",
        examples.resolve("items-family.yaml").toString(),
        examples.resolve("items.csv").toString());
    cli.run("fit", "lattice", examples.resolve("plots.csv").toString());
    cli.run("fit", "network", examples.resolve("items.csv").toString());
    cli.run(
        "fit", "lattice", examples.resolve("plots.csv").toString(), "--method=pseudo", "--json");
    withScratchFile(
        ".csv",
        "",
        file ->
            cli.run(
                "predict",
                examples.resolve("commute.yaml").toString(),
                examples.resolve("commute-gaps.csv").toString(),
                "--output=" + file));
    for (String model : largerModels()) {
      withScratchFile(
          ".yaml",
          model,
          file -> Stream.of("logz", "marginals").forEach(command -> cli.run(command, file)));
    }
    // Last, since the JVM cannot cache a class that uses the module. It can cache what loads it.
    BootModules.loadVectorModule();
  }

  /** The examples are too small for the planner to try its other methods. */
  private static List<String> largerModels() {
    int nodes = 26;
    String coefficients =
        IntStream.range(0, nodes)
            .mapToObj(i -> IntStream.range(0, nodes).mapToObj(j -> i == j ? 0 : 0.1).toList())
            .toList()
            .toString();
    return List.of(
        "network: {family: bernoulli, intercepts: %s, coefficients: %s}"
            .formatted(Collections.nCopies(nodes, -1), coefficients),
        "lattice: {family: bernoulli, rows: 14, cols: 200, alpha: -1, beta1: 0.4, beta2: 0.6}",
        "lattice: {family: categorical, levels: 3, rows: 8, cols: 20, alpha: [0, -0.4, 0.1],"
            + " beta1: 0.5, beta2: 1}");
  }

  private static void withScratchFile(String suffix, String text, Consumer<String> use) {
    try {
      Path file = Files.createTempFile("jointly-training", suffix);
      try {
        use.accept(Files.writeString(file, text).toString());
      } finally {
        Files.delete(file);
      }
    } catch (IOException _) {
      // Without a temporary folder, the cache only holds fewer classes.
    }
  }
}
