module example {
  requires dev.jointly;
}
