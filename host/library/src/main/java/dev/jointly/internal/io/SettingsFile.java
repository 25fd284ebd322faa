package dev.jointly.internal.io;

import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Words;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a config file: YAML keys, each with a single value. */
public final class SettingsFile {
  private SettingsFile() {}

  /**
   * Applies each entry to the settings, and gives a failure the entry's place.
   *
   * @param keys the known keys; the file may write their hyphens as underscores
   */
  public static <S> S read(Path file, List<String> keys, S settings, Change<S> change) {
    S result = settings;
    Map<String, Node.Entry> entries =
        YamlFile.parse(file, TextFile.read(file))
            .map(root -> root.mapping().entries())
            .orElse(Map.of());
    Set<String> seen = new HashSet<>();
    for (Node.Entry entry : entries.values()) {
      String key = entry.key().text().replace('_', '-');
      if (!keys.contains(key)) {
        throw Places.at(entry.key().place(), Words.unknown("key", entry.key().text(), keys));
      }
      if (!seen.add(key)) {
        throw entry.key().bad("the key " + Words.quote(key) + " appears twice");
      }
      if (entry.isNull()) {
        continue;
      }
      S before = result;
      result =
          Places.within(
              entry.value().place(), () -> change.apply(before, key, entry.value().text()));
    }
    return result;
  }

  /** Sets one value. */
  @FunctionalInterface
  public interface Change<S> {
    /** The settings with this key at this value. */
    S apply(S settings, String key, String value);
  }
}
