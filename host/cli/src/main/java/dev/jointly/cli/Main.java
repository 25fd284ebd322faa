package dev.jointly.cli;

import dev.jointly.kernels.simd.VectorModule;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import jdk.internal.module.Modules;

/** Sets the process up, and runs one command. */
public final class Main {
  private static final String VECTOR_MODULE = "jdk.incubator.vector";

  private Main() {}

  /** Runs the command, and exits with its status. */
  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    System.setProperty("java.util.logging.SimpleFormatter.format", "jointly: %5$s%n");
    // Training comes first: the JVM cannot cache classes that use a module loaded at run time.
    String examples = System.getProperty("jointly.train");
    if (examples != null) {
      Training.run(Path.of(examples));
      // Exiting loads the logging classes, so it belongs in the training too.
      System.exit(0);
    }
    VectorModule.loadWith(Main::loadVectorModule);
    // Java cannot tell whether standard error is a terminal, so the launcher says.
    boolean terminal = Boolean.getBoolean("jointly.terminal");
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    OutputStream err = new FileOutputStream(FileDescriptor.err);
    Stop stop = new Stop();
    Cli cli = new Cli(stop.muting(out), stop.muting(err), System.getenv(), terminal);
    Status status = stop.guard(cli, args, err, terminal);
    // After a signal, the status is the signal's.
    if (!stop.signalled()) {
      System.exit(status.code());
    }
  }

  /** --add-modules would do the same, but prints a warning that no flag turns off. */
  private static void loadVectorModule() {
    if (ModuleLayer.boot().findModule(VECTOR_MODULE).isEmpty()
        && ModuleFinder.ofSystem().find(VECTOR_MODULE).isPresent()) {
      Modules.loadModule(VECTOR_MODULE);
    }
  }

  /** Does what the {@code --add-opens} and {@code -D} among some JVM options would have done. */
  static void applyOptions(List<String> options) {
    for (String option : options) {
      String[] parts = option.split("[=/]", -1);
      if (parts[0].equals("--add-opens")) {
        ModuleLayer.boot()
            .findModule(parts[1])
            .filter(module -> module.getPackages().contains(parts[2]))
            .ifPresent(module -> Modules.addOpensToAllUnnamed(module, parts[2]));
      } else if (option.startsWith("-D") && parts.length == 2) {
        System.getProperties().putIfAbsent(parts[0].substring(2), parts[1]);
      }
    }
  }
}
