package example;

import dev.jointly.Data;
import dev.jointly.Jointly;
import dev.jointly.LogZ;
import dev.jointly.Model;
import dev.jointly.Settings;
import java.nio.file.Path;

/** Uses the readers, the sums, an integral and a fit, so that a missing library shows. */
public final class Consumer {
  private Consumer() {}

  /** Takes the folder of examples, and prints a log Z with its backend. */
  public static void main(String[] args) {
    Path examples = Path.of(args[0]);
    try (Jointly jointly = Jointly.open(Settings.defaults().withBackend("simd"))) {
      jointly.joint(Model.read(examples.resolve("wells.yaml"))).marginals();
      jointly.fitNetwork(Data.read(examples.resolve("items.csv")));
      LogZ logZ = jointly.joint(Model.read(examples.resolve("commute.yaml"))).logZ();
      System.out.println(
          "Z = " + Math.round(1e9 * Math.exp(logZ.value())) / 1e9 + " on " + logZ.backend());
    }
  }
}
