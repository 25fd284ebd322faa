package dev.jointly.spark;

import dev.jointly.schedule.Cluster;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Starts Spark for the command line: as {@code spark-submit} set it up, or else on this machine.
 */
public final class SparkProvider implements Cluster.Provider {
  private static final String MASTER = "spark.master";
  private static final String LOGGING = "log4j2.configurationFile";

  /** For {@link java.util.ServiceLoader}. */
  public SparkProvider() {}

  @Override
  public String description(int threads) {
    return "Spark with the master " + master(threads) + ", whose tasks run on the backends above";
  }

  private static String master(int threads) {
    return System.getProperty(MASTER, "local[" + threads + "]");
  }

  @Override
  public Cluster open(int threads) {
    if (System.getProperty(MASTER) == null && System.getProperty(LOGGING) == null) {
      System.setProperty(LOGGING, "dev/jointly/spark/silent.properties");
    }
    SparkConf conf = new SparkConf().setMaster(master(threads));
    conf.setIfMissing("spark.app.name", "jointly");
    // Nothing outside the process has any business with a local master.
    if (master(threads).matches("local(\\[.*])?")) {
      conf.setIfMissing("spark.driver.bindAddress", "127.0.0.1")
          .setIfMissing("spark.driver.host", "127.0.0.1")
          .setIfMissing("spark.ui.enabled", "false");
    }
    return new SparkCluster(new JavaSparkContext(conf));
  }
}
