package dev.jointly.cli;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
  }
}
