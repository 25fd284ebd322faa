package dev.jointly.internal.io;

import dev.jointly.internal.files.InputFile;
import java.nio.file.Path;
import java.util.List;

/**
 * The neighbour list of a map.
 *
 * @param regions their identifiers, in the order that holds where nothing is labelled
 * @param lists for each region, indices into {@code regions}
 * @param hasTwoOrders whether the file suggests another order of the regions as well
 */
record Neighbours(List<String> regions, int[][] lists, boolean hasTwoOrders) {
  /** Whether the name is that of a GAL or GWT file. */
  static boolean hasExtension(Path file) {
    return List.of("gal", "gwt").contains(InputFile.extension(file));
  }

  /**
   * Reads GWT if the name says so, and otherwise GAL.
   *
   * @param labels what other files call the regions, if anything
   */
  static Neighbours read(Path file, List<String> labels) {
    return InputFile.extension(file).equals("gwt")
        ? GwtFile.read(file, labels)
        : GalFile.read(file);
  }
}
