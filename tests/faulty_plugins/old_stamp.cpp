extern "C" __attribute__((visibility("default"))) const char ermine_stamp[] = "interface 0";
