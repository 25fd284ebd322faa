package dev.jointly.cuda;

import dev.jointly.kernels.BackendException;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Loads JCuda's native library, and with it the driver, once in a process. */
final class DriverLoader {
  private static final String LINUX_DRIVER = "libcuda.so.1";
  private static final String WINDOWS_DRIVER = "nvcuda.dll";
  private static final String TEMPORARY = "java.io.tmpdir";

  private static boolean loaded;

  private DriverLoader() {}

  /**
   * Makes JCuda's driver API callable.
   *
   * @throws BackendException with the reason if it cannot be
   */
  static synchronized void load() {
    if (loaded) {
      return;
    }
    String system = System.getProperty("os.name", "");
    String processor = System.getProperty("os.arch", "");
    boolean linux = system.equals("Linux");
    if (!(linux || system.startsWith("Windows"))
        || !Set.of("amd64", "x86_64").contains(processor)) {
      throw new BackendException(
          "it needs Linux or Windows on x86-64, and this is " + system + " on " + processor);
    }
    if (!(linux ? linuxHasDriver() : windowsHasDriver())) {
      throw new BackendException(
          "no NVIDIA driver is installed ("
              + (linux ? LINUX_DRIVER : WINDOWS_DRIVER)
              + " was not found)");
    }
    try {
      loadPrivately();
    } catch (IOException e) {
      throw new BackendException("JCuda could not be unpacked: " + e);
    } catch (LinkageError | ClassNotFoundException e) {
      throw new BackendException("JCuda could not load the NVIDIA driver: " + linkerError(e));
    }
    loaded = true;
  }

  /**
   * Looks where the dynamic linker would. Asking the linker itself takes native access, and so
   * would print a warning on the many machines that have no driver.
   */
  private static boolean linuxHasDriver() {
    String path = Objects.requireNonNullElse(System.getenv("LD_LIBRARY_PATH"), "");
    if (anyHas(path + ":/usr/lib64:/usr/lib:/usr/lib/x86_64-linux-gnu", LINUX_DRIVER)) {
      return true;
    }
    try {
      return Files.readString(Path.of("/etc/ld.so.cache"), StandardCharsets.ISO_8859_1)
          .contains(LINUX_DRIVER);
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean windowsHasDriver() {
    return anyHas(
        System.getenv("SystemRoot") + "\\System32;" + System.getenv("PATH"), WINDOWS_DRIVER);
  }

  private static boolean anyHas(String folders, String file) {
    for (String folder : folders.split(File.pathSeparator, -1)) {
      if (!folder.isEmpty() && new File(folder, file).exists()) {
        return true;
      }
    }
    return false;
  }

  /**
   * JCuda unpacks to a fixed name in the temporary folder and loads whatever is already there,
   * whoever wrote it. It offers no other setting, so it is shown a new private folder meanwhile.
   */
  private static void loadPrivately() throws IOException, ClassNotFoundException {
    String shared = System.getProperty(TEMPORARY);
    Path folder = Files.createTempDirectory("jointly-cuda").toAbsolutePath();
    System.setProperty(TEMPORARY, folder.toString());
    try {
      Class.forName("jcuda.driver.JCudaDriver", true, DriverLoader.class.getClassLoader());
    } finally {
      System.setProperty(TEMPORARY, shared);
      discard(folder);
    }
  }

  /** Windows will not delete a loaded library, and another thread may have used the folder. */
  private static void discard(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      files.map(Path::toFile).filter(f -> f.getName().contains("JCuda")).forEach(File::delete);
    }
    if (!folder.toFile().delete()) {
      folder.toFile().deleteOnExit();
    }
  }

  /** JCuda's message is two stack traces, of which the last has the linker's complaint. */
  private static String linkerError(Throwable failure) {
    Throwable first = failure.getCause() == null ? failure : failure.getCause();
    List<String> causes =
        first.toString().lines().filter(line -> line.startsWith("java.")).toList();
    return causes.isEmpty() ? first.toString() : causes.getLast();
  }
}
