package dev.jointly.kernels.check;

import dev.jointly.kernels.Domain;
import dev.jointly.kernels.Kernel;
import dev.jointly.kernels.Transfer;
import dev.jointly.kernels.Transfer.Update;
import dev.jointly.kernels.TransferAdjoint;
import dev.jointly.kernels.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Makes the cases of the transfer kernel.
 *
 * @param zeros the share of entries that are zero
 */
record TransferCases(SplittableRandom random, double zeros) {
  /** Equal or mixed levels with at most so many states, and a lattice's updates or any. */
  KernelCase awkward(int limit) {
    int most = random.nextInt(4) == 0 ? Transfer.MAX_LEVELS : 5;
    int equal = random.nextBoolean() ? random.nextInt(2, most + 1) : 0;
    int[] levels = new int[32];
    int axes = 0;
    for (long size = 1; ; axes++) {
      levels[axes] = equal > 0 ? equal : random.nextInt(2, most + 1);
      size *= levels[axes];
      if (axes > 0 && size > limit) {
        break;
      }
    }
    levels = Arrays.copyOf(levels, axes);
    if (random.nextInt(3) == 0) {
      return adjoint(levels);
    }
    List<Update> updates = new ArrayList<>();
    int shape = random.nextInt(3);
    for (int i = 0, count = random.nextInt(1, 3 * axes + 1); i < count; i++) {
      int axis = shape == 0 ? random.nextInt(axes) : shape == 1 ? i % axes : axes - 1 - i % axes;
      updates.add(update(levels, axis, shape == 0 ? random.nextInt(axes) : axis + 1));
    }
    return of(new Transfer(levels, updates), random.nextBoolean());
  }

  /** A few updates of neighbouring axes, backwards. The output has their adjoints after its own. */
  private KernelCase adjoint(int[] levels) {
    int first = random.nextInt(levels.length);
    int end = Math.min(first + random.nextInt(1, 5), levels.length);
    List<Update> updates = new ArrayList<>();
    for (int count = random.nextInt(1, 6); count > 0; count--) {
      int axis = random.nextInt(first, end);
      updates.add(
          update(levels, axis, random.nextBoolean() ? axis + 1 : random.nextInt(levels.length)));
    }
    Transfer transfer = new Transfer(levels, updates);
    int size = (int) transfer.size();
    int padded = (int) Workspace.padded(size);
    int room = 2 * padded + TransferAdjoint.SCRATCH_ENTRIES;
    int moments = updates.stream().mapToInt(update -> update.matrices().length).sum();
    double[] unset = new double[room + moments];
    Arrays.fill(unset, Double.NaN);
    return new KernelCase(
        Kernel.TRANSFER,
        "back through " + updates.size() + " updates on " + Arrays.toString(levels),
        Domain.LINEAR,
        3.0 * size * updates.size() * levels[first],
        List.of(entries(size, zeros), entries(size, zeros), unset),
        (workspace, at) -> {
          double[][] adjoints =
              workspace.transferBack(
                  new TransferAdjoint(
                      transfer, at[0], at[1], at[2], at[2] + padded, at[2] + 2L * padded));
          workspace.write(at[2] + size, new double[room - size], room - size);
          workspace.write(
              at[2] + room,
              Arrays.stream(adjoints).flatMapToDouble(Arrays::stream).toArray(),
              moments);
        });
  }

  /** Four columns of a lattice of four levels. */
  KernelCase typical(int rows) {
    int[] levels = new int[rows];
    Arrays.fill(levels, 4);
    List<Update> updates = new ArrayList<>();
    for (int i = 0; i < 4 * rows; i++) {
      updates.add(update(levels, i % rows, i % rows + 1));
    }
    return of(new Transfer(levels, updates), false);
  }

  private Update update(int[] levels, int axis, int control) {
    boolean alone = control == axis || control == levels.length;
    int size = levels[axis] * levels[axis] * (alone ? 1 : levels[control]);
    return new Update(axis, alone ? Transfer.NONE : control, entries(size, zeros / 4));
  }

  private double[] entries(long size, double zeroShare) {
    double[] values = new double[(int) size];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextDouble() < zeroShare ? 0 : random.nextDouble(0.01, 1);
    }
    return values;
  }

  private KernelCase of(Transfer transfer, boolean inPlace) {
    double[] input = entries(transfer.size(), zeros);
    double[] unset = new double[input.length];
    Arrays.fill(unset, Double.NaN);
    double terms = 0;
    for (Update update : transfer.updates()) {
      terms += transfer.levels()[update.axis()];
    }
    return new KernelCase(
        Kernel.TRANSFER,
        transfer.updates().size() + " updates on " + Arrays.toString(transfer.levels()),
        Domain.LINEAR,
        terms * input.length,
        inPlace ? List.of(input) : List.of(input, unset),
        (workspace, at) -> workspace.transfer(transfer, at[0], at[at.length - 1]));
  }
}
