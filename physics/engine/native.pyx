# The compiler's meaning of the names in native.py.
cimport cython
from cython cimport cclass, final
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize, PyByteArray_Resize
from cpython.list cimport PyList_GET_ITEM, PyList_GET_SIZE
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from libc.math cimport sqrt

from physics.values import Vec2

ctypedef long long Index
ctypedef (double, double) XY
ctypedef (double, double, double) XYA
ctypedef (double, double, double, double) Pose
ctypedef (double, double, double, double) Bounds
ctypedef (double, long long) Face
ctypedef double[2] Two
ctypedef long long[2] TwoInts
ctypedef double[32] Lanes
ctypedef long long[32] IntLanes
ctypedef double[96] Side
ctypedef object Store
ctypedef double* Floats
ctypedef long long* Ints
ctypedef double[::1] Buffer

cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject* kind, Py_ssize_t size)

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default"), flatten)) void
    #else
    #define VECTORIZED void
    #endif
    #if defined(__GNUC__)
    /* The empty asm keeps GCC from dropping a loop that does nothing but prefetch. */
    #define PREFETCH(address) ({ __builtin_prefetch(address); __asm__ volatile(""); })
    #else
    #define PREFETCH(address)
    #endif
    """
    void PREFETCH(char* address)
    ctypedef void Vectorized "VECTORIZED"
    ctypedef void Void "void"
    ctypedef bint Flag "unsigned char"


cdef inline Store new_store(Index count):
    return PyByteArray_FromStringAndSize(NULL, 8 * count)


cdef inline resize(Store store, Index count):
    if PyByteArray_Resize(store, 8 * count) < 0:
        raise MemoryError


cdef inline Floats floats_in(Store store) noexcept:
    return <Floats>PyByteArray_AS_STRING(store)


cdef inline Ints ints_in(Store store) noexcept:
    return <Ints>PyByteArray_AS_STRING(store)


cdef inline void fetch(char* start, Index size) noexcept:
    cdef Index line
    for line in range(0, size, 64):
        PREFETCH(start + line)
    PREFETCH(start + size - 1)  # objects do not begin where cache lines do


cdef inline void prefetch(list items, Index index, Index size) noexcept:
    if 0 <= index < PyList_GET_SIZE(items):
        fetch(<char*>PyList_GET_ITEM(items, index), size)


cdef inline void prefetch_part(list items, Index index, Index part, Index size) noexcept:
    if 0 <= index < PyList_GET_SIZE(items):
        fetch(<char*>PyList_GET_ITEM(items, index) + part * size, size)


cdef inline void prefetch_object(void* thing, Index size) noexcept:
    fetch(<char*>thing, size)


cdef inline void prefetch_floats(Floats numbers, Index size) noexcept:
    fetch(<char*>numbers, size)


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
