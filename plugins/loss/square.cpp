#include <ermine/model/least_squares.hpp>
#include <ermine/model/plugin.hpp>

ERMINE_PLUGIN(ermine::LeastSquares, "(z - y)^2 / 2: least squares")
