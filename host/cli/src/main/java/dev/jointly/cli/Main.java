package dev.jointly.cli;

import dev.jointly.kernels.simd.VectorModule;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** Sets the process up, and runs one command. */
public final class Main {
  private Main() {}

  /**
   * Runs the command, and exits with its status. After a success it returns instead, since a host
   * such as YARN's application master takes any call of {@code System.exit} for a failure.
   */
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
    Optional<Launcher> launcher = Launcher.find();
    launcher.ifPresent(Launcher::watch);
    Stop stop = new Stop();
    Status status = Status.NO_ANSWER;
    try {
      status = run(args, stop);
    } catch (Throwable e) {
      // Left to the JVM this would exit with 1, which says that no joint exists.
      System.err.println("jointly: internal error; please report it with these lines");
      e.printStackTrace(System.err);
    } finally {
      int code = launcher.isPresent() ? Launcher.encode(status) : status.code();
      // After a signal, the status is the signal's.
      if (code != 0 && !stop.signalled()) {
        System.exit(code);
      }
    }
  }

  private static Status run(String[] args, Stop stop) {
    VectorModule.loadWith(BootModules::loadVectorModule);
    // Java cannot tell whether standard error is a terminal, so the launcher says.
    boolean terminal = Boolean.getBoolean("jointly.terminal");
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    OutputStream err = new FileOutputStream(FileDescriptor.err);
    Cli cli = new Cli(stop.muting(out), stop.muting(err), System.getenv(), terminal);
    return stop.guard(cli, args, err, terminal);
  }
}
