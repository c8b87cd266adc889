# The compiler's meaning of the names in native.py.
cimport cython
from cython cimport cclass, final
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize, PyByteArray_Resize
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from libc.math cimport sqrt

from physics.values import Vec2

ctypedef long long Index
ctypedef bint Flag
ctypedef (double, double) XY
ctypedef (double, double, double) XYA
ctypedef (double, double, double, double) Pose
ctypedef (double, double, double, double) Bounds
ctypedef (double, long long) Face
ctypedef double[2] Two
ctypedef long long[2] TwoInts
ctypedef double[8] Lanes
ctypedef long long[8] IntLanes
ctypedef object Store
ctypedef double* Floats
ctypedef long long* Ints
ctypedef double[::1] Buffer

cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject* kind, Py_ssize_t size)

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define VECTORIZED __attribute__((target_clones("avx2", "default"), flatten)) void
    #else
    #define VECTORIZED void
    #endif
    """
    ctypedef void Vectorized "VECTORIZED"
    ctypedef void Void "void"


cdef inline Store new_store(Index count):
    return PyByteArray_FromStringAndSize(NULL, 8 * count)


cdef inline resize(Store store, Index count):
    if PyByteArray_Resize(store, 8 * count) < 0:
        raise MemoryError


cdef inline Floats floats_in(Store store) noexcept:
    return <Floats>PyByteArray_AS_STRING(store)


cdef inline Ints ints_in(Store store) noexcept:
    return <Ints>PyByteArray_AS_STRING(store)


cdef object VEC2 = Vec2


cdef inline object vec2(XY vector):
    # What Vec2(x, y) does, without the call into Python.
    cdef object x = vector[0], y = vector[1]
    made = PyType_GenericAlloc(<PyTypeObject*>VEC2, 2)
    Py_INCREF(x)
    PyTuple_SET_ITEM(made, 0, x)
    Py_INCREF(y)
    PyTuple_SET_ITEM(made, 1, y)
    return made
