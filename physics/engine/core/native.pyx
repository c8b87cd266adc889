# The compiler's meaning of the names in native.py. The build fills in each $$NAME from tuning.py.
cimport cython
from cython cimport cclass, final
from cpython.list cimport PyList_GET_ITEM, PyList_GET_SIZE
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Realloc
from cpython.object cimport Py_TYPE, PyObject, PyTypeObject
from cpython.ref cimport Py_INCREF, Py_XDECREF
from cpython.sequence cimport PySequence_Fast_ITEMS
from cpython.time cimport perf_counter
from libc.math cimport fabs, sqrt

from physics.values.vec2 import Vec2

ctypedef long long Index
ctypedef int Small
ctypedef (double, double) XY
ctypedef (double, double, double) XYA
ctypedef (double, double, double, double) Pose
ctypedef (double, double, double, double) AABB
ctypedef (double, double, double, double) Four
ctypedef (double, long long) Face
ctypedef double[2] Two
ctypedef int[2] TwoInts
ctypedef double[$LANES] Lanes
ctypedef long long[$LANES] IntLanes
ctypedef double[3 * $LANES] Side
ctypedef double* Floats
ctypedef long long* Ints
ctypedef double* FloatArray
ctypedef long long* IntArray
ctypedef double[::1] Buffer

cdef extern from "Python.h":
    int check_signals "PyErr_CheckSignals"() except -1
    bint PyGC_Disable()
    bint PyGC_Enable()
    void PyObject_GC_UnTrack(void* thing)
    PyObject* PyObject_Init(PyObject* memory, PyTypeObject* kind)
    PyObject* PyErr_NoMemory()
    object PyType_GenericAlloc(PyTypeObject* kind, Py_ssize_t size)
    void PyTuple_SET_ITEM(object items, Py_ssize_t index, object item)
    void Py_SET_SIZE(PyListObject* items, Py_ssize_t size)
    ctypedef struct PyListObject:
        PyObject** ob_item
        Py_ssize_t allocated
    ctypedef struct Allocator "PyTypeObject":
        PyObject* (*tp_alloc)(PyTypeObject*, Py_ssize_t) noexcept
        void (*tp_free)(void*) noexcept

cdef extern from *:
    """
    #if defined(__GNUC__) && defined(__x86_64__)
    #include <cpuid.h>
    #define VECTORIZED __attribute__((flatten, noinline)) void
    #define VECTORIZED_AVX2 __attribute__((flatten, target("avx2"))) void
    /* The processor must have AVX2, and the system must save its registers. Zig's runtime cannot tell. */
    static int find_avx2(void) {
        unsigned a, b, c, d;
        if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return 0;
        __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
        return (a & 6) == 6 && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
    }
    #else
    #define VECTORIZED void
    #define VECTORIZED_AVX2 void
    #define find_avx2() 0
    #endif
    #if defined(__GNUC__)
    /* The empty asm keeps GCC from dropping a loop that does nothing but prefetch. */
    #define PREFETCH(address) ({ __builtin_prefetch(address); __asm__ volatile(""); })
    #else
    #define PREFETCH(address)
    #endif

    #if PY_VERSION_HEX >= 0x030E0000 /* from here on a tuple keeps its hash */
    #define CLEAR_HASH(made) (((PyTupleObject*)(made))->ob_hash = -1)
    #else
    #define CLEAR_HASH(made)
    #endif
    """
    void PREFETCH(char* address)
    void CLEAR_HASH(object made)
    ctypedef void Vectorized "VECTORIZED"
    ctypedef void VectorizedAvx2 "VECTORIZED_AVX2"
    bint find_avx2()
    ctypedef void Void "void"
    ctypedef bint Flag "unsigned char"


cdef bint HAS_AVX2 = find_avx2()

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


# In unchecked code a list keeps its memory as it shrinks, unless by very much: it will be filled again in the next step.
# Without that, a step of a small stack takes 11% longer.
cdef inline int append_item(list items, object item) except -1:
    cdef Index size = PyList_GET_SIZE(items)
    if size == (<PyListObject*>items).allocated:
        items.append(item)
    else:
        Py_INCREF(item)
        (<PyListObject*>items).ob_item[size] = <PyObject*>item
        Py_SET_SIZE(<PyListObject*>items, size + 1)
    return 0


cdef inline void truncate(list items, Index size) noexcept:
    if PyList_GET_SIZE(items) > size + $LONGEST_KEPT_LIST:
        del items[size:]
    while PyList_GET_SIZE(items) > size:
        Py_SET_SIZE(<PyListObject*>items, PyList_GET_SIZE(items) - 1)
        Py_XDECREF((<PyListObject*>items).ob_item[PyList_GET_SIZE(items)])


cdef inline object pop_item(list items):
    last = <object>PyList_GET_ITEM(items, PyList_GET_SIZE(items) - 1)
    truncate(items, PyList_GET_SIZE(items) - 1)
    return last


cdef inline void swap(list items, Index i, Index j) noexcept:
    cdef PyObject** slots = PySequence_Fast_ITEMS(items)
    slots[i], slots[j] = slots[j], slots[i]

cdef PyObject* allocate_aligned(PyTypeObject* kind, Py_ssize_t count) noexcept:
    # The first field follows the object's head and its table of methods. The word before the object names the block.
    cdef size_t head = sizeof(PyObject) + sizeof(void*)
    cdef char* block = <char*>PyMem_Calloc(1, kind.tp_basicsize + 2 * $CACHE_LINE)
    if block == NULL:
        return PyErr_NoMemory()
    cdef char* start = block + 2 * $CACHE_LINE - <size_t>block % $CACHE_LINE - head
    (<char**>start)[-1] = block
    return PyObject_Init(<PyObject*>start, kind)


cdef void free_aligned(void* start) noexcept:
    PyMem_Free((<char**>start)[-1])


cdef void align_lanes(type kind) noexcept:
    (<Allocator*>kind).tp_alloc, (<Allocator*>kind).tp_free = allocate_aligned, free_aligned


cdef inline void prefetch(void* thing, Index size) noexcept:
    cdef Index line
    for line in range(size // $CACHE_LINE + 1):  # objects do not begin where cache lines do
        PREFETCH(<char*>thing + line * $CACHE_LINE)

cdef inline void prefetch_item(list items, Index index) noexcept:
    if index < PyList_GET_SIZE(items):
        prefetch(PyList_GET_ITEM(items, index), $RECORD_BYTES)

cdef inline void prefetch_part(list items, Index index, Index part, Index parts) noexcept:
    cdef Index size
    if 0 < index < PyList_GET_SIZE(items):
        size = Py_TYPE(<object>PyList_GET_ITEM(items, 0)).tp_basicsize // parts
        prefetch(<char*>PyList_GET_ITEM(items, index) + part * size, size)


cdef object VEC2 = Vec2

cdef inline object tuple_of(object kind, tuple items):
    # What tuple.__new__ does, with no arguments to pack and parse. Reading a pose takes a third longer through that.
    made = PyType_GenericAlloc(<PyTypeObject*>kind, len(items))
    CLEAR_HASH(made)
    cdef Index i
    for i in range(len(items)):
        item = items[i]
        Py_INCREF(item)
        PyTuple_SET_ITEM(made, i, item)
    return made


cdef inline object vec2(XY vector):
    cdef object x = vector[0], y = vector[1]
    made = PyType_GenericAlloc(<PyTypeObject*>VEC2, 2)
    CLEAR_HASH(made)
    Py_INCREF(x)
    Py_INCREF(y)
    PyTuple_SET_ITEM(made, 0, x)
    PyTuple_SET_ITEM(made, 1, y)
    PyObject_GC_UnTrack(<void*>made)  # it holds only floats
    return made


class SignatureOf:
    """A compiled class's `__signature__`. A subclass with an `__init__` of its own has the signature of that."""

    def __init__(self, function):
        self.function = function

    def __get__(self, instance, owner):
        from inspect import signature  # which is slow to import

        defining = next(kind for kind in owner.__mro__ if "__init__" in vars(kind))
        return signature(self.function) if vars(defining).get("__signature__") is self else None
