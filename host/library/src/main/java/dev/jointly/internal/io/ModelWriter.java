package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.OutputFile;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.text.Numbers;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A model file to be written. Values are text, numbers, and lists and maps of values; maps keep
 * their own order. Numbers keep every bit.
 *
 * @param comment the file's first lines, without their {@code #}; may be empty
 * @param variables the variables and the covariates; parameters among them are skipped
 * @param parameters the free symbols; may be empty
 * @param reference y⁰ by variable name; may be empty
 * @param conditionals each one's keys and values, of which any may be a {@link Table}
 */
public record ModelWriter(
    String comment,
    List<Variable> variables,
    List<String> parameters,
    Map<String, ?> reference,
    List<? extends Map<String, ?>> conditionals) {

  /** The keys that hold no formulas. */
  private static final Set<String> VERBATIM = Set.of("of", "given", "marginal_over", "table");

  private static final int MAX_CELLS_INLINE = 1 << 14;
  private static final int MAX_CELLS_INLINE_IN_ALL = 1 << 20;

  /**
   * An array, written as nested lists. A large one goes to a {@code .npy} file beside the model.
   *
   * @param values in row-major order
   */
  public record Table(int[] shape, double[] values) {
    private Object nested() {
      return nested(0, 0, values.length);
    }

    private Object nested(int axis, int start, int span) {
      if (axis == shape.length) {
        return values[start];
      }
      int stride = span / shape[axis];
      List<Object> items = new ArrayList<>();
      for (int i = 0; i < shape[axis]; i++) {
        items.add(nested(axis + 1, start + i * stride, stride));
      }
      return items;
    }

    private boolean suitsText() {
      return values.length <= MAX_CELLS_INLINE
          && shape.length < YamlFile.MAX_DEPTH / 2
          && Arrays.stream(values).allMatch(v -> v == 0 || Math.abs(v) >= Double.MIN_NORMAL);
    }

    /** Named by its contents, so that an older model file never points at newer numbers. */
    private String fileName(Path model) {
      long hash = Arrays.hashCode(shape);
      for (double value : values) {
        hash = Long.rotateLeft((hash ^ Double.doubleToLongBits(value)) * 0x9E3779B97F4A7C15L, 29);
      }
      String stem = model.getFileName().toString().replaceFirst("\\.[^.]*$", "").strip();
      return "%s-%016x.npy".formatted(stem, hash);
    }
  }

  /** Writes the file, which appears whole or not at all, and after any arrays that it names. */
  public void write(Path file) {
    OutputFile.requireWritable(file);
    Map<String, Table> beside = new LinkedHashMap<>();
    int[] room = {MAX_CELLS_INLINE_IN_ALL};
    Function<Table, Object> placing =
        table -> {
          if (table.values.length <= room[0] && table.suitsText()) {
            room[0] -= table.values.length;
            return table.nested();
          }
          String name = table.fileName(file);
          beside.put(name, table);
          return Map.of("file", name);
        };
    String text = Places.within(file, () -> text(placing));
    beside.forEach((name, table) ->
        OutputFile.writeBeside(file, name, out -> NpyFile.write(out, table.shape, table.values)));
    OutputFile.write(file, text);
  }

  /** The file as one text, with every table inside it. */
  public String text() {
    return text(Table::nested);
  }

  private String text(Function<Table, Object> placing) {
    List<Map<String, Object>> placed = new ArrayList<>();
    for (Map<String, ?> conditional : conditionals) {
      placed.add(new LinkedHashMap<>(conditional));
      placed
          .getLast()
          .replaceAll((key, value) ->
              value instanceof Table t
                  ? placing.apply(t)
                  : VERBATIM.contains(key) ? value : withNumbers(value));
    }
    Map<String, Object> root = new LinkedHashMap<>();
    root.put("variables", declarations(Variable.Role.MODELLED));
    root.put("covariates", declarations(Variable.Role.COVARIATE));
    root.put("parameters", parameters);
    root.put("reference", referencePoint());
    root.values().removeIf(value -> value.equals(Map.of()) || value.equals(List.of()));
    root.put("conditionals", placed);
    return header() + YamlText.of(root);
  }

  private Map<String, Object> referencePoint() {
    Map<String, Object> point = new LinkedHashMap<>(reference);
    for (Variable variable : variables) {
      if (point.containsKey(variable.name()) && takesNumbers(variable)) {
        point.computeIfPresent(variable.name(), (_, value) -> withNumbers(value));
      }
    }
    return point;
  }

  private static boolean takesNumbers(Variable variable) {
    return !variable.isFinite() || variable.levelNames().stream().allMatch(YamlText::isNumber);
  }

  /** Formulas, with a number for each that is a constant. */
  private static Object withNumbers(Object formulas) {
    return switch (formulas) {
      case String text when !Double.isNaN(Numbers.orNaN(text)) -> Numbers.parse(text);
      case List<?> list -> list.stream().map(ModelWriter::withNumbers).toList();
      case Map<?, ?> map -> {
        Map<Object, Object> copy = new LinkedHashMap<>(map);
        copy.replaceAll((_, value) -> withNumbers(value));
        yield copy;
      }
      default -> formulas;
    };
  }

  private String header() {
    return comment
        .lines()
        .map(line -> ("# " + line.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " ")).strip() + "\n")
        .collect(Collectors.joining());
  }

  private Map<String, Object> declarations(Variable.Role role) {
    Map<String, Object> declared = new LinkedHashMap<>();
    for (Variable variable : variables) {
      if (variable.role() == role) {
        declared.put(variable.name(), type(variable));
      }
    }
    return declared;
  }

  private static Object type(Variable variable) {
    if (!(variable.domain() instanceof Range range)) {
      List<String> levels = variable.levelNames();
      if (levels.equals(Levels.BINARY.names())) {
        return "binary";
      }
      return takesNumbers(variable) ? withNumbers(levels) : levels;
    }
    String name =
        Map.of(Range.REAL, "real", Range.POSITIVE, "positive", Range.COUNT, "count").get(range);
    if (name != null) {
      return name;
    }
    if (range.whole()) {
      throw new BadInputException("a model file has no type for the range of " + variable.name());
    }
    return Map.of("interval", List.of(range.low(), range.high()));
  }
}
