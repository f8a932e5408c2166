/* The constructors of arguments and parameters. They are symbols, for other languages. */
#include <kiln.h>
#include <string.h>

kiln_arg kiln_arg_int(int64_t value)
{
    return (kiln_arg){.kind = KILN_ARG_INT, .bits = (uint64_t)value};
}

kiln_arg kiln_arg_uint(uint64_t value)
{
    return (kiln_arg){.kind = KILN_ARG_UINT, .bits = value};
}

kiln_arg kiln_arg_float(double value)
{
    kiln_arg arg = {.kind = KILN_ARG_FLOAT};
    memcpy(&arg.bits, &value, sizeof value);
    return arg;
}

kiln_arg kiln_arg_pointer(const void *pointer)
{
    return (kiln_arg){.kind = KILN_ARG_POINTER, .bits = (uintptr_t)pointer};
}

kiln_arg kiln_arg_bytes(const void *data, size_t bytes)
{
    return (kiln_arg){.kind = KILN_ARG_BYTES, .bits = (uintptr_t)data, .bytes = bytes};
}

kiln_arg kiln_arg_buffer(const void *pointer, size_t bytes)
{
    return (kiln_arg){.kind = KILN_ARG_BUFFER, .bits = (uintptr_t)pointer, .bytes = bytes};
}

kiln_param kiln_param_int(const char *name, int64_t value)
{
    return (kiln_param){name, kiln_arg_int(value)};
}

kiln_param kiln_param_uint(const char *name, uint64_t value)
{
    return (kiln_param){name, kiln_arg_uint(value)};
}

kiln_param kiln_param_float(const char *name, double value)
{
    return (kiln_param){name, kiln_arg_float(value)};
}

kiln_param kiln_param_table(const char *name, const void *data, size_t bytes)
{
    return (kiln_param){name, kiln_arg_bytes(data, bytes)};
}
