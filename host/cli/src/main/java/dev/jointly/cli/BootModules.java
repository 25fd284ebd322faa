package dev.jointly.cli;

import java.lang.module.ModuleFinder;
import java.util.List;
import jdk.internal.module.Modules;

/**
 * Does in a running JVM what options on its command line would have done. This is the only use of
 * the JDK's internals, which the jar's manifest opens for {@code java -jar}. Where they are closed
 * or have changed, nothing is done, and whatever needs an option says so.
 */
final class BootModules {
  private static final String VECTOR_MODULE = "jdk.incubator.vector";

  private BootModules() {}

  /** --add-modules would do the same, but prints a warning that no flag turns off. */
  static void loadVectorModule() {
    if (ModuleLayer.boot().findModule(VECTOR_MODULE).isEmpty()
        && ModuleFinder.ofSystem().find(VECTOR_MODULE).isPresent()) {
      ifAccessible(() -> Modules.loadModule(VECTOR_MODULE));
    }
  }

  /** Applies the {@code --add-opens} and {@code -D} among some JVM options. */
  static void applyOptions(List<String> options) {
    for (String option : options) {
      String[] parts = option.split("[=/]", -1);
      if (parts[0].equals("--add-opens")) {
        ModuleLayer.boot()
            .findModule(parts[1])
            .filter(module -> module.getPackages().contains(parts[2]))
            .ifPresent(
                module -> ifAccessible(() -> Modules.addOpensToAllUnnamed(module, parts[2])));
      } else if (option.startsWith("-D") && parts.length == 2) {
        System.getProperties().putIfAbsent(parts[0].substring(2), parts[1]);
      }
    }
  }

  private static void ifAccessible(Runnable internalCall) {
    try {
      internalCall.run();
    } catch (LinkageError _) {
      // The JVM stays as it was started.
    }
  }
}
