#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "dot.h"

namespace {

PyObject* call_dot(PyObject*, PyObject* arguments) {
  Py_buffer x, y;
  if (!PyArg_ParseTuple(arguments, "y*y*", &x, &y)) return nullptr;
  float result = 0;
  if (x.len != y.len) {
    PyErr_SetString(PyExc_ValueError, "the vectors differ in length");
  } else {
    const cudaError_t status =
        dot(static_cast<float*>(x.buf), static_cast<float*>(y.buf), x.len / sizeof(float), &result);
    if (status != cudaSuccess) PyErr_SetString(PyExc_RuntimeError, cudaGetErrorString(status));
  }
  PyBuffer_Release(&x);
  PyBuffer_Release(&y);
  return PyErr_Occurred() ? nullptr : PyFloat_FromDouble(result);
}

PyMethodDef methods[] = {{"dot", call_dot, METH_VARARGS, "The dot product of two float buffers."}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, -1, methods};

}  // namespace

PyMODINIT_FUNC PyInit__native() { return PyModule_Create(&definition); }
