/** The contract that a backend implements, and the scalar and SIMD backends. */
@SuppressWarnings("module") // The modules that it exports to are compiled later.
module dev.jointly.kernels {
  requires jdk.incubator.vector;
  requires jdk.management;
  requires static transitive org.jspecify;

  // A backend on the class path, as the CUDA backend is, can read only what every module can.
  exports dev.jointly.kernels;
  exports dev.jointly.kernels.check;
  exports dev.jointly.kernels.cpu to
      dev.jointly,
      dev.jointly.engine;
  exports dev.jointly.kernels.scalar to
      dev.jointly,
      dev.jointly.engine;
  exports dev.jointly.kernels.simd to
      dev.jointly,
      dev.jointly.engine;
}
