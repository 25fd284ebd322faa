package dev.jointly.internal.io;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.files.Places;
import dev.jointly.internal.model.TableLayout;
import dev.jointly.internal.text.Numbers;
import dev.jointly.internal.text.Words;
import dev.jointly.model.Probabilities;
import dev.jointly.variable.Variable;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Reads the entries of a conditional table: nested lists, a long CSV file or a .npy file. */
final class TableReader {
  private final TableLayout table;
  private final double[] values;
  private final BitSet fractions = new BitSet();
  private int decimalPlaces;

  private TableReader(TableLayout table) {
    this.table = table;
    values = new double[table.cells()];
  }

  static Probabilities read(Node node, TableLayout table) {
    if (!(node instanceof Node.Mapping)) {
      return inline(node, table);
    }
    Path file = node.file();
    if (!NpyFile.hasExtension(file)) {
      return CsvFile.read(file, table.variables().names(table.axes()), csv -> csv(csv, table));
    }
    table.requireShape(NpyFile.shape(file));
    Optional<MemorySegment> mapped = NpyFile.map(file);
    if (mapped.isPresent()) {
      return new Probabilities(mapped.get());
    }
    NpyFile array = NpyFile.read(file);

    return new Probabilities(array.values(), null, array.relativeError());
  }

  private static Probabilities inline(Node node, TableLayout table) {
    List<Integer> shape = new ArrayList<>();
    for (Node first = node; first instanceof Node.Sequence(_, List<Node> items); ) {
      shape.add(items.size());
      first = items.isEmpty() ? new Node.Scalar(node.place(), "") : items.getFirst();
    }
    requireEven(node, shape);
    table.requireShape(shape.stream().mapToInt(Integer::intValue).toArray());
    TableReader reader = new TableReader(table);
    reader.fill(node, shape.size(), 0);
    return reader.probabilities();
  }

  private static void requireEven(Node list, List<Integer> shape) {
    if (!shape.isEmpty() && list.list().size() != shape.getFirst()) {
      throw list.bad(
          "this list has %s, but the first at its depth has %s"
              .formatted(Words.count(list.list().size(), "item"), shape.getFirst()));
    }
    if (shape.size() > 1) {
      List<Integer> inner = List.copyOf(shape.subList(1, shape.size()));
      list.list().forEach(item -> requireEven(item, inner));
    }
  }

  /** Sets the entries under the node that is {@code index}th among those of its depth. */
  private void fill(Node node, int axes, int index) {
    if (axes > 0) {
      List<Node> items = node.list();
      for (int i = 0; i < items.size(); i++) {
        fill(items.get(i), axes - 1, index * items.size() + i);
      }
      return;
    }
    try {
      set(index, node.text());
    } catch (BadInputException e) {
      throw Places.at(node.place(), e);
    }
  }

  private static Probabilities csv(CsvFile csv, TableLayout table) {

    List<Variable> axes = Arrays.stream(table.axes()).mapToObj(table.variables()::get).toList();
    List<String> wanted = new ArrayList<>(table.variables().names(table.axes()));
    wanted.add(GridFile.probabilityColumn(axes));
    Header header = csv.header(wanted);
    int[] columns = axes.stream().mapToInt(axis -> header.column(axis.name())).toArray();
    int probability = header.column(wanted.getLast());
    if (table.cells() > csv.size()) {
      throw new BadInputException(
          "the file is too short for a table of " + table.cells() + " rows");
    }
    TableReader reader = new TableReader(table);
    BitSet seen = new BitSet();
    csv.forEach(
        header,
        row -> {
          int cell = 0;
          for (int axis = 0; axis < columns.length; axis++) {
            int level = (int) csv.coordinate(row[columns[axis]], axes.get(axis));
            cell = cell * axes.get(axis).levelNames().size() + level;
          }
          if (seen.get(cell)) {
            throw new BadInputException("this is a second row for " + table.describe(cell));
          }
          seen.set(cell);
          reader.set(cell, csv.withPoint(row[probability]));
        });
    if (seen.nextClearBit(0) < table.cells()) {
      throw new BadInputException("no row gives " + table.describe(seen.nextClearBit(0)));
    }
    return reader.probabilities();
  }

  private void set(int cell, String text) {
    values[cell] = Numbers.parse(text);
    if (values[cell] < 0) {
      throw new BadInputException(
          "the entry for " + table.describe(cell) + " is negative: " + text);
    }
    if (text.indexOf('/') >= 0) {
      fractions.set(cell);
    } else {
      decimalPlaces = Math.max(decimalPlaces, Numbers.decimalPlaces(text));
    }
  }

  /** Programs drop trailing zeros, so the longest decimal shows how the whole table was rounded. */
  private Probabilities probabilities() {
    double halfUnit = decimalPlaces == 0 ? 0 : 0.5 * Math.pow(10, -decimalPlaces);
    double[] halfUnits = new double[values.length];
    Arrays.setAll(halfUnits, cell -> fractions.get(cell) ? 0 : halfUnit);
    return new Probabilities(values, halfUnits, 0);
  }
}
