// The matrix product, stored or else scaled, weighed and summed by rows, which Contractions.java
// launches, and the batched one on axes in any order, which TiledProducts.java lays out. They are
// compiled once for each version of the tile.
#include "tile.cuh"

namespace {

constexpr int kWarpRows = kCellRows * kCell;
constexpr int kWarpColumns = kCellColumns * kCell;
constexpr int kWarpsAcross = kSide / kWarpColumns;

// A row's weighed sum leaves the registers in this many parts, one from each lane that has a share.
constexpr int kRowParts = kWarpsAcross * kCell;
static_assert(kSide * (kRowParts + 1) <= kStages * 2 * kSlabWords, "the parts reuse the stages");

struct ContractArguments {
  Piece piece;
  Index left;
  Index right;
  Index weights;  // negative if the matrix product itself is wanted
  Index out;      // with weights, a vector of row sums for each strip
  Index rows;     // the three lengths are below 2^31; only their products need 64 bits
  Index depth;
  Index columns;
  Index first_column;
  Index strips;  // how many strips of kSide columns this launch takes
  Index steps;   // how much of the depth it takes, from `left` and `right` on
  Index adds;    // whether the output holds the sums of earlier launches
};

INLINE int warp_row() { return threadIdx.x / kWarp / kWarpsAcross * kWarpRows; }
INLINE int warp_column() { return threadIdx.x / kWarp % kWarpsAcross * kWarpColumns; }

// A stage is a slab of the left matrix and then one of the right.
INLINE double* stage(int index) { return shared_memory() + index * 2 * kSlabWords; }

template <class Left, class Right>
INLINE void multiply(Tile& tile, Left left, Right right, int slabs) {
  UNROLL
  for (int cell = 0; cell < kCellRows * kCellColumns; cell++) {
    tile.sum(cell / kCellColumns, cell % kCellColumns, 0) = 0;
    tile.sum(cell / kCellColumns, cell % kCellColumns, 1) = 0;
  }
  const auto deliver = [&](int index) {
    left.deliver(stage(index));
    right.deliver(stage(index) + kSlabWords);
  };
  Tile::Operands<Left, Right> operands = {};
  const auto take_half = [&](int index, int first) {
    NO_UNROLL
    for (int k = first; k < first + kSlabDepth / 2; k += Tile::kDepth) {
      operands.add_to(tile);
      operands.load(stage(index) + Left::at(warp_row(), k),
                    stage(index) + kSlabWords + Right::at(warp_column(), k));
    }
  };

  NO_UNROLL
  for (int index = 0; index < kStages - 1; index++) {
    left.request(stage(index));
    right.request(stage(index) + kSlabWords);
    close_stage();
    deliver(index);
  }
  await_stages<kStages - 2>();
  // A slab's last operands cross the barrier in registers, so the multipliers have work straight
  // after it; the first time they are zeros. Slabs past the end are requested too, also as zeros:
  // with no branch in the loop, the compiler spreads the copies between the multiplications.
  NO_UNROLL
  for (int current = 0, spare = kStages - 1; slabs > 0; slabs--) {
    left.request(stage(spare));
    take_half(current, 0);
    right.request(stage(spare) + kSlabWords);
    close_stage();
    take_half(current, kSlabDepth / 2);
    deliver(spare);
    await_stages<kStages - 2>();
    spare = current;
    current = current == kStages - 1 ? 0 : current + 1;
  }
  operands.add_to(tile);
  await_stages<0>();
}

// The part of a rows x columns table from a tile's corner onwards.
struct Window {
  double* corner;
  Index pitch;
  int rows;
  int columns;
};

// A lane's entries of a window in one place of every cell, taken a row of cells at a time.
class Cursor {
 public:
  INLINE Cursor(const Window& window, int row, int column)
      : line_(window.corner + row * window.pitch + column),
        step_(kCell * window.pitch),
        rows_(window.rows - row),
        columns_(window.columns - column) {}

  INLINE bool has(int j) const { return rows_ > 0 && j * kCell < columns_; }
  INLINE double* at(int j) const { return line_ + j * kCell; }
  INLINE void descend() {
    line_ += step_;
    rows_ -= kCell;
  }

 private:
  double* line_;
  const Index step_;
  int rows_;
  const int columns_;
};

template <bool Adds>
INLINE void store(Tile& tile, const Window& window) {
  UNROLL
  for (int which = 0; which < 2; which++) {
    Cursor out(window, warp_row() + tile.row(which), warp_column() + tile.column(which));
    UNROLL
    for (int i = 0; i < kCellRows; i++, out.descend()) {
      UNROLL
      for (int j = 0; j < kCellColumns; j++) {
        if (out.has(j)) {
          *out.at(j) = Adds ? *out.at(j) + tile.sum(i, j, which) : tile.sum(i, j, which);
        }
      }
    }
  }
}

// Returns, in each of the first kSide threads, the weighed sum of the row with its number.
template <bool Scaled>
INLINE double weigh(Tile& tile, const Window& window, const double* column_scales) {
  constexpr int kPitch = kRowParts + 1;
  UNROLL
  for (int which = 0; which < 2; which++) {
    const int row = warp_row() + tile.row(which);
    Cursor weights(window, row, warp_column() + tile.column(which));
    double* parts =
        shared_memory() + row * kPitch + warp_column() / kCellColumns + tile.column(which);
    double scales[kCellColumns];
    UNROLL
    for (int j = 0; j < kCellColumns; j++) {
      const int column = warp_column() + j * kCell + tile.column(which);
      scales[j] = Scaled && column < window.columns ? __ldg(column_scales + column) : 0;
    }
    UNROLL
    for (int i = 0; i < kCellRows; i++, weights.descend()) {
      double part = 0;
      UNROLL
      for (int j = 0; j < kCellColumns; j++) {
        const double weight = weights.has(j) ? __ldg(weights.at(j)) : 0;
        part = Scaled ? fma(tile.sum(i, j, which) * weight, scales[j], part)
                      : fma(tile.sum(i, j, which), weight, part);
      }
      parts[i * kCell * kPitch] = part;
    }
  }
  __syncthreads();
  double sum = 0;
  if (threadIdx.x < kSide) {
    UNROLL_TWICE
    for (int p = 0; p < kRowParts; p++) {
      sum += shared_memory()[threadIdx.x * kPitch + p];
    }
  }
  return sum;
}

template <bool LeftTransposed, bool RightTransposed>
INLINE void contract(double* memory, const ContractArguments& args) {
  // Strips vary fastest, so the blocks that run together share their panels in the L2 cache.
  const unsigned strip = args.piece.block() % static_cast<unsigned>(args.strips);
  const unsigned m = args.piece.block() / static_cast<unsigned>(args.strips) * kSide;
  const unsigned n = args.first_column + strip * kSide;
  Tile tile;
  multiply(tile, Panel<!LeftTransposed>(memory + args.left, args.rows, args.depth, args.steps, m),
           Panel<RightTransposed>(memory + args.right, args.columns, args.depth, args.steps, n),
           static_cast<int>((args.steps + kSlabDepth - 1) / kSlabDepth));
  tile.find_places();

  const bool weighed = args.weights >= 0;
  const Window window = {memory + (weighed ? args.weights : args.out) + m * args.columns + n,
                         args.columns, static_cast<int>(args.rows - m),
                         static_cast<int>(args.columns - n)};
  if (!weighed) {
    args.adds != 0 ? store<true>(tile, window) : store<false>(tile, window);
    return;
  }
  const double sum = weigh<false>(tile, window, nullptr);
  if (static_cast<int>(threadIdx.x) < lesser(window.rows, int{kSide})) {
    double& total = memory[args.out + strip * args.rows + m + threadIdx.x];
    // `adds` alone says as much, but ptxas 13 then spills registers in one kernel.
    total = (args.first_column | args.adds) == 0 ? sum : total + sum;
  }
}

// One use of a scaled matrix product. Its output is a vector of row sums for each strip.
struct Layer {
  Index weights;
  Index column_scales;
  Index out;
};

struct ScaledArguments {
  Piece piece;
  Index left;
  Index depth_scales;
  Index right;
  Index rows;
  Index depth;
  Index columns;
  Index strips;
  Index steps;
  Index adds;
  Index layer_count;
  Layer layers[2];
};

// Each axis that numbers the blocks has two levels or more, and there are fewer than 2^31 blocks.
constexpr int kMostBlockAxes = 31;

struct BlockAxis {
  Index size;
  Index left;
  Index right;
  Index out;
};

// The rows of a tile, or its columns. One axis is cut in two, to lie both within a tile and among
// the blocks, so the last tile along it may be short.
struct Edge {
  Index cut;  // that axis among the blocks' axes; negative if there is only one tile along it
  Index width;
  Index last_width;
};

struct TiledArguments {
  Piece piece;
  Index left;
  Index right;
  Index out;
  Index lists;  // of offsets, as doubles, in the order of the constants below
  Index steps;
  Index adds;  // whether the output holds the sums of earlier launches
  Edge rows;
  Edge columns;
  Index axis_count;
  BlockAxis axes[kMostBlockAxes];
};

constexpr int kLeftRows = 0;
constexpr int kOutRows = kSide;
constexpr int kRightColumns = 2 * kSide;
constexpr int kOutColumns = 3 * kSide;
constexpr int kDepthLists = 4 * kSide;  // the left table's steps, and then the right's

// Where a block's tile starts in each table, and how much of it is there.
struct Corner {
  Index left;
  Index right;
  Index out;
  int rows;
  int columns;
};

INLINE Corner find_corner(const TiledArguments& args) {
  Corner corner = {args.left, args.right, args.out, static_cast<int>(args.rows.width),
                   static_cast<int>(args.columns.width)};
  unsigned index = args.piece.block();
  NO_UNROLL
  for (int a = 0; a < args.axis_count; a++) {
    const unsigned size = static_cast<unsigned>(args.axes[a].size);
    const unsigned digit = index % size;
    index /= size;
    corner.left += digit * args.axes[a].left;
    corner.right += digit * args.axes[a].right;
    corner.out += digit * args.axes[a].out;
    if (digit == size - 1 && a == args.rows.cut) {
      corner.rows = static_cast<int>(args.rows.last_width);
    }
    if (digit == size - 1 && a == args.columns.cut) {
      corner.columns = static_cast<int>(args.columns.last_width);
    }
  }
  return corner;
}

INLINE Index listed(const double* list, int index) {
  return static_cast<Index>(__ldg(list + index));
}

INLINE ScatteredPanel scattered(const double* table, const double* edge_offsets, int width,
                                const double* depth_offsets, int steps) {
  const bool inside = ScatteredPanel::across() < width;
  return ScatteredPanel(table + (inside ? listed(edge_offsets, ScatteredPanel::across()) : 0),
                        depth_offsets, inside ? steps : 0);
}

INLINE void scatter(Tile& tile, double* memory, const TiledArguments& args) {
  const Corner corner = find_corner(args);
  const double* lists = memory + args.lists;
  UNROLL
  for (int which = 0; which < 2; which++) {
    UNROLL
    for (int j = 0; j < kCellColumns; j++) {
      const int column = warp_column() + j * kCell + tile.column(which);
      if (column < corner.columns) {
        double* line = memory + corner.out + listed(lists + kOutColumns, column);
        UNROLL
        for (int i = 0; i < kCellRows; i++) {
          const int row = warp_row() + i * kCell + tile.row(which);
          if (row < corner.rows) {
            double& out = line[listed(lists + kOutRows, row)];
            out = args.adds != 0 ? out + tile.sum(i, j, which) : tile.sum(i, j, which);
          }
        }
      }
    }
  }
}

}  // namespace

KERNEL(kThreads, 1) product_tiled(double* memory, TiledArguments args) {
  const Corner corner = find_corner(args);
  const double* lists = memory + args.lists;
  const int steps = static_cast<int>(args.steps);
  Tile tile;
  multiply(
      tile,
      scattered(memory + corner.left, lists + kLeftRows, corner.rows, lists + kDepthLists, steps),
      scattered(memory + corner.right, lists + kRightColumns, corner.columns,
                lists + kDepthLists + steps, steps),
      (steps + kSlabDepth - 1) / kSlabDepth);
  tile.find_places();
  scatter(tile, memory, args);
}

KERNEL(kThreads, 1) contract_scaled(double* memory, ScaledArguments args) {
  const unsigned strip = args.piece.block() % static_cast<unsigned>(args.strips);
  const unsigned m = args.piece.block() / static_cast<unsigned>(args.strips) * kSide;
  const unsigned n = strip * kSide;
  Tile tile;
  multiply(tile,
           ScaledPanel(Panel<true>(memory + args.left, args.rows, args.depth, args.steps, m),
                       memory + args.depth_scales, args.steps),
           Panel<false>(memory + args.right, args.columns, args.depth, args.steps, n),
           static_cast<int>((args.steps + kSlabDepth - 1) / kSlabDepth));
  tile.find_places();
  NO_UNROLL
  for (int index = 0; index < args.layer_count; index++) {
    const Layer layer = args.layers[index];
    const Window window = {memory + layer.weights + m * args.columns + n, args.columns,
                           static_cast<int>(args.rows - m), static_cast<int>(args.columns - n)};
    const double sum = weigh<true>(tile, window, memory + layer.column_scales + n);
    if (static_cast<int>(threadIdx.x) < lesser(window.rows, int{kSide})) {
      double& total = memory[layer.out + strip * args.rows + m + threadIdx.x];
      total = args.adds == 0 ? sum : total + sum;
    }
    __syncthreads();
  }
}

// The suffix says which of the left and right matrices are transposed.
KERNEL(kThreads, 1) contract_nn(double* memory, ContractArguments args) {
  contract<false, false>(memory, args);
}

KERNEL(kThreads, 1) contract_nt(double* memory, ContractArguments args) {
  contract<false, true>(memory, args);
}

KERNEL(kThreads, 1) contract_tn(double* memory, ContractArguments args) {
  contract<true, false>(memory, args);
}

KERNEL(kThreads, 1) contract_tt(double* memory, ContractArguments args) {
  contract<true, true>(memory, args);
}
