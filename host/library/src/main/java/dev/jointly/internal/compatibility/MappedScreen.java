package dev.jointly.internal.compatibility;

import dev.jointly.internal.compatibility.states.IndexProjection;
import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.MappedTable;
import dev.jointly.internal.model.Scans;
import dev.jointly.internal.model.Tables;
import dev.jointly.kernels.Scan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Proves memory-mapped tables of single variables compatible in place, without taking a log.
 *
 * <p>The tables of u and v have the same terms in both u and v if they have the same odds ratios of
 * u and v at each value of the rest. One table is compared so with all others. The terms that are
 * left lack u, so the others are then compared among themselves with u at its first level. A
 * coefficient over k variables, from any y⁰, is a signed sum of fewer than 2^(k+2) such ratios.
 */
final class MappedScreen {
  private MappedScreen() {}

  /** True only if no term can be in conflict. False proves nothing. */
  static boolean provesAgreement(List<Conditional> conditionals, int[] levels, double tolerance) {
    List<MappedTable> tables = new ArrayList<>();
    for (Conditional conditional : conditionals) {
      if (conditional.isTable() && conditional.block().length == 1) {
        conditional.pieces().getFirst().mapped().ifPresent(tables::add);
      }
    }
    if (tables.size() < Math.max(2, conditionals.size())
        || tables.stream().map(MappedScreen::own).distinct().count() < tables.size()) {
      return false;
    }
    int[] rest = conditionals.getFirst().pieces().getFirst().scope();
    for (Conditional conditional : conditionals) {
      if (!Arrays.equals(conditional.pieces().getFirst().scope(), rest)
          || levels[conditional.block()[0]] == 1) {
        return false;
      }
    }
    double bound = Math.scalb(Math.min(tolerance, 1), -rest.length - 2);
    // The others' tiles are contiguous if the first one's variable is their last but one.
    List<MappedTable> all = List.copyOf(tables);
    tables.sort(
        Comparator.comparingInt(
            table -> -all.stream().mapToInt(t -> Tables.indexOf(t.axes(), own(table))).sum()));
    while (tables.size() > 1) {
      MappedTable first = tables.removeFirst();
      rest = Tables.without(rest, new int[] {own(first)});
      for (MappedTable second : tables) {
        int[] outer = Tables.without(Tables.shared(second.axes(), rest), new int[] {own(second)});
        if (!Scans.agree(
            tiles(first, second, outer, levels), tiles(second, first, outer, levels), bound)) {
          return false;
        }
      }
    }
    return true;
  }

  private static Scan.Tiles tiles(MappedTable table, MappedTable other, int[] outer, int[] levels) {
    return new Scan.Tiles(
        table.entries(),
        levels[own(table)],
        Tables.strides(table.axes(), new int[] {own(other)}, levels)[0],
        IndexProjection.offsets(outer, table.axes(), levels));
  }

  private static int own(MappedTable table) {
    return table.axes()[table.axes().length - 1];
  }
}
