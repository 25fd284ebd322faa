package dev.jointly.spark;

import dev.jointly.Model;
import dev.jointly.model.NetworkBuilder;
import java.util.SplittableRandom;
import org.apache.spark.SparkConf;

/** Spark in this process, and models for it. */
final class Local {
  private Local() {}

  static SparkConf conf(String master) {
    System.setProperty("log4j2.configurationFile", "dev/jointly/spark/silent.properties");
    return new SparkConf()
        .setMaster(master)
        .setAppName("jointly")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.ui.enabled", "false");
  }

  static Model dense(int nodes, double strength) {
    SplittableRandom random = new SplittableRandom(nodes);
    NetworkBuilder<Model> network = Model.network(random.doubles(nodes, -1, 1).toArray());
    for (int i = 0; i < nodes; i++) {
      for (int j = 0; j < i; j++) {
        double slope = strength * random.nextDouble(-1, 1);
        network.slope(i, j, slope).slope(j, i, slope);
      }
    }
    return network.build();
  }
}
