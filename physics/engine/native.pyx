# The compiler's meaning of the names in native.py. The build fills in each $$NAME from tuning.py.
cimport cython
from cython cimport cclass, final
from cpython.list cimport PyList_GET_ITEM, PyList_GET_SIZE
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.object cimport Py_TYPE, PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from libc.math cimport fabs, sqrt

from physics.values import Vec2

ctypedef long long Index
ctypedef int Small
ctypedef (double, double) XY
ctypedef (double, double, double) XYA
ctypedef (double, double, double, double) Pose
ctypedef (double, double, double, double) AABB
ctypedef (double, double, double, double) Four
ctypedef (double, long long) Face
ctypedef double[2] Two
ctypedef long long[2] TwoInts
ctypedef double[$LANES] Lanes
ctypedef long long[$LANES] IntLanes
ctypedef double[3 * $LANES] Side
ctypedef double* Floats
ctypedef long long* Ints
ctypedef double* FloatArray
ctypedef long long* IntArray
ctypedef double[::1] Buffer

cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject* kind, Py_ssize_t size)
    int check_signals "PyErr_CheckSignals"() except -1
    bint PyGC_Disable()
    bint PyGC_Enable()

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define VECTORIZED __attribute__((target_clones("avx2", "default"), flatten)) void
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


cdef Floats grow(Floats array, Index count) except NULL:
    # The item before the first holds the array's length.
    cdef Index room = count if array == NULL else max(count, <Index>(1.5 * array[-1]))
    cdef Floats block = <Floats>PyMem_Realloc(NULL if array == NULL else array - 1, (room + 1) * sizeof(double))
    if block == NULL:
        raise MemoryError
    block[0] = room
    return block + 1


cdef inline Floats more_floats(Floats array, Index count) except NULL:
    return array if array != NULL and count <= array[-1] else grow(array, count)


cdef inline Ints more_ints(Ints array, Index count) except NULL:
    return <Ints>more_floats(<Floats>array, count)


cdef inline void free_array(void* array) noexcept:
    if array != NULL:
        PyMem_Free(<Floats>array - 1)


cdef inline void fetch(char* start, Index size) noexcept:
    cdef Index line
    for line in range(0, size, $CACHE_LINE):
        PREFETCH(start + line)
    PREFETCH(start + size - 1)  # objects do not begin where cache lines do


cdef inline void prefetch(void* thing, type kind) noexcept:
    fetch(<char*>thing, (<PyTypeObject*>kind).tp_basicsize)


cdef inline void prefetch_item(list items, Index index, object like) noexcept:
    if index < PyList_GET_SIZE(items):
        fetch(<char*>PyList_GET_ITEM(items, index), Py_TYPE(like).tp_basicsize)


cdef inline void prefetch_part(list items, Index index, Index part, Index parts) noexcept:
    cdef Index size
    if 0 < index < PyList_GET_SIZE(items):
        size = Py_TYPE(<object>PyList_GET_ITEM(items, 0)).tp_basicsize // parts
        fetch(<char*>PyList_GET_ITEM(items, index) + part * size, size)


cdef inline void prefetch_floats(Floats numbers, Index count) noexcept:
    fetch(<char*>numbers, count * sizeof(double))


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
